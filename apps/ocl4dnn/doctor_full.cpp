#include "doctor.hpp"
#include "isolation.hpp"
#include "model.hpp"
#include "ops/whole_sweep.hpp"
#include "report_text.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/platform.hpp"
#include "support/seeded_networks.hpp"
#include "text.hpp"

#include "common/digest.hpp"
#include "device/device_facts.hpp"
#include "runtime/engine.hpp"
#include "runtime/preprocessor.hpp"

#include <opencv2/core/utils/logger.hpp>

#include <iostream>
#include <sstream>

namespace tool {
namespace {

using namespace cv::ocl4dnn_ext;

struct Check {
    std::string name;
    std::function<bool()> run;
};

// Far longer than any sound device takes over one kernel or one network.
unsigned patienceWith(const Target& target) {
    return target.device.reportedTraits().isCpu ? 1200 : 300;
}

// A report is for others to read, and compilers name their temporary files.
std::string withoutPrivatePaths(std::string text) {
    const char* home = std::getenv(std::getenv("HOME") ? "HOME" : "USERPROFILE");
    const std::pair<std::string, std::string> paths[] = {{support::scratchFolder().string(), "SCRATCH"},
                                                         {home ? home : "", "~"}};
    for (const auto& [path, standIn] : paths)
        for (size_t at = 0; path.size() > 1 && (at = text.find(path, at)) != std::string::npos; at += standIn.size())
            text.replace(at, path.size(), standIn);
    return text;
}

void printVersions() {
    std::string kernels;
    for (const EmbeddedFile& file : kernelFiles())
        kernels += file.text;
    printTable({{"ocl4dnn_ext", OCL4DNN_VERSION ", kernels " + digestOf(kernels)},
                {"OpenCV", cv::getVersionString()},
                {"System", support::systemName()}});
}

bool describeDevice(const Options& options) {
    beginWork("opening the device and probing its abilities. --no_subgroups leaves out the probes", 300);
    Engine engine(options);
    std::vector<Row> rows;
    for (const auto& [name, value] : factsOf(engine.target().device, engine.target().traits))
        rows.push_back({name, value});
    printTable(rows);
    return true;
}

bool runCase(const test::SweepCase& sweepCase, const Options& options) {
    // The others are most likely the same fault again.
    constexpr int mostShown = 3;
    Engine engine(options);
    int trials = 0, inHalves = 0, onLanes = 0, failures = 0;
    test::Sweep sweep(engine.target(), [&](const test::Trial& trial) {
        beginWork("running " + trial.text(), patienceWith(trial.target));
        ++trials;
        inHalves += trial.job.task().inputs[0].isHalf();
        onLanes += trial.configuration.recipe(trial.job, trial.target.traits).launches[0].program.defines["LANES"] != 0;
        if (const std::string fault = trial.run(); !fault.empty() && ++failures <= mostShown)
            std::cout << trial.text() << ": " << oneLine(fault) << '\n';
    });
    sweepCase.run(sweep);
    if (trials == 0)
        std::cout << "nothing to try: the engine uses none of these kernels on this device\n";
    else
        std::cout << cv::format("%d of %d right; %d in FP16, %d on subgroups\n", trials - failures, trials, inHalves,
                                onLanes);
    return failures == 0;
}

bool checkPreprocessing(const Options& options) {
    Engine engine(options);
    const std::string fault = Preprocessor(DetectorSettings(), engine.target()).fallbackReason();
    std::cout << (fault.empty() ? "within one grey level of blobFromImage" : fault) << '\n';
    return fault.empty();
}

double millisecondsOfFrame(cv::dnn::Net& net, const cv::Mat& input, const support::Names& layers, Blobs& outputs) {
    cv::TickMeter meter;
    meter.start();
    net.setInput(input);
    net.forward(outputs, layers);
    meter.stop();
    return meter.getTimeMilli();
}

bool runNetwork(const std::function<support::NetBuilder()>& make, const Options& options) {
    beginWork("running the network", patienceWith(Engine(options).target()));
    support::Model model = support::seededModel(make, {300, 300});
    const cv::Mat input = model.input(model.size());
    cv::dnn::Net net = model.freshNet();
    const support::Names layers = net.getUnconnectedOutLayersNames();
    accelerate(net, options);

    Blobs outputs;
    const double first = millisecondsOfFrame(net, input, layers, outputs);
    const support::Reference reference = model.reference(model.size());
    const Report result = report(net);
    support::Comparison comparison = reference.compare(outputs, accuracyOf(result));
    // A race may show in any frame, so each is compared.
    std::vector<double> times;
    for (double total = 0; comparison.matches() && total < 500 && times.size() < 100; total += times.back()) {
        times.push_back(millisecondsOfFrame(net, input, layers, outputs));
        comparison = reference.compare(outputs, accuracyOf(result));
    }
    const size_t fallbacks = printFallbacks(result);
    if (!comparison.matches()) {
        std::cout << "it departs from the CPU at " << comparison.mismatch << '\n';
        return false;
    }
    std::sort(times.begin(), times.end());
    std::cout << cv::format("matches the CPU, error %.0e; %d launches; first frame %.1f s, then %.2f ms\n",
                            comparison.error, result.launches, first / 1000, times[times.size() / 2]);
    return fallbacks == 0;
}

std::vector<Check> kernelChecks(const Options& options) {
    std::vector<Check> checks;
    for (const test::SweepCase& each : test::sweepCases())
        checks.push_back({std::string(each.suite) + "." + each.name, [=] { return runCase(each, options); }});
    checks.push_back({"Preprocessing", [=] { return checkPreprocessing(options); }});
    const std::pair<std::string, support::NetBuilder (*)()> networks[] = {{"MobileNet-SSD", support::mobileNetSsd},
                                                                          {"VGG-SSD300", support::vggSsd300}};
    for (const auto& network : networks) {
        for (const Precision precision : {PRECISION_FP32, PRECISION_FP16}) {
            Options own = options;
            own.precision = precision;
            checks.push_back(
                {network.first + " " + nameOf(precision), [=] { return runNetwork(network.second, own); }});
        }
    }
    return checks;
}

bool printSection(const std::string& title, const std::function<bool()>& run) {
    const IsolatedResult result = runIsolated(run);
    std::cout << "\n" << title << "\n" << withoutPrivatePaths(result.output);
    return result.passed;
}

// One row, with the check's last line. Any earlier lines follow it.
bool printCheck(const Check& check, size_t number, size_t count) {
    if (!support::isTerminal(stdout))
        std::cerr << '[' << number << '/' << count << "] " << check.name << std::endl;
    std::cout << cv::format("%-39s ", check.name.c_str());
    const IsolatedResult result = runIsolated(check.run);
    std::vector<std::string> lines;
    std::istringstream output(withoutPrivatePaths(result.output));
    for (std::string line; std::getline(output, line);)
        lines.push_back(line);
    std::cout << cv::format("%-6s %6.1f s  ", result.passed ? "ok" : "FAILED", result.seconds)
              << (lines.empty() ? "it ended without a word" : lines.back()) << '\n';
    for (size_t index = 0; index + 1 < lines.size(); ++index)
        std::cout << "    " << lines[index] << '\n';
    return result.passed;
}

} // namespace

bool checkEverything(const DeviceArguments& arguments) {
    // The report has every fallback, and each check would repeat the other warnings.
    cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_ERROR);
    Options options = optionsFor(arguments);
    // Stored verdicts would stand in for the check.
    options.cacheDirectory = support::scratchFolder().string();

    printVersions();
    std::vector<std::string> failed;
    if (!printSection("Installation", checkInstallation))
        failed.emplace_back("Installation");
    if (!printSection("Device", [&] { return describeDevice(options) && checkCompiler(arguments); }))
        return false;

    const std::vector<Check> checks = kernelChecks(options);
    std::cout << '\n' << counted(checks.size(), "check") << " against the CPU\n";
    for (size_t index = 0; index < checks.size(); ++index)
        if (!printCheck(checks[index], index + 1, checks.size()))
            failed.push_back(checks[index].name);
    if (failed.empty())
        std::cout << "\nEverything passed.\n";
    else
        std::cout
            << "\nProblem: these failed: " << joined(failed, ", ")
            << "\nRemedy:  update the driver, or try --no_subgroups. If they still fail, attach this to a bug report\n";
    return failed.empty();
}

} // namespace tool
