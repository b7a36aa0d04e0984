// Prints the benchmark table, in Markdown, for the present OpenCL device.
#include "perf/exported_networks.hpp"
#include "perf/frames.hpp"
#include "support/files.hpp"
#include "support/platform.hpp"

#include <getopt.h>

#include <array>
#include <iostream>
#include <regex>
#include <sstream>

namespace perf {
namespace {

namespace engine = cv::ocl4dnn_ext;

constexpr const char* usage = R"(usage: ocl4dnn_perf [OPTION...]
  --rows REGEX    only the rows whose id contains a match
  --networks DIR  add the networks that `torch_peers.py export` wrote there
  --stock         also time stock OpenCV's CPU and OpenCL targets
  --tune SECONDS  first tune each row for this long, into the usual cache
  --steps         also print each step's device time
  --sampling      instead, time 10,000 frames of each row in FP16 with and without sampling
OCL4DNN_TEST_DATA names the folder of trained models and photos. Exits with 1 if a row fails or differs from the CPU.
)";

struct Settings {
    std::string program;
    std::string rows;
    std::string networks;
    bool stock = false;
    double tuningSeconds = 0;
    bool steps = false;
    bool sampling = false;
    //! The start-up row runs this program again with --first-result.
    bool firstResult = false;
};

std::optional<Settings> parseArguments(int count, char** arguments) {
    const std::array<option, 8> options{{{"networks", required_argument, nullptr, 'n'},
                                         {"rows", required_argument, nullptr, 'r'},
                                         {"stock", no_argument, nullptr, 'o'},
                                         {"tune", required_argument, nullptr, 't'},
                                         {"steps", no_argument, nullptr, 's'},
                                         {"sampling", no_argument, nullptr, 'p'},
                                         {"first-result", no_argument, nullptr, 'f'},
                                         {}}};
    Settings settings{arguments[0]};
    for (int key = 0; (key = getopt_long(count, arguments, "", options.data(), nullptr)) != -1;) {
        if (key == 'r')
            settings.rows = optarg;
        else if (key == 'n')
            settings.networks = optarg;
        else if (key == 'o')
            settings.stock = true;
        else if (key == 's')
            settings.steps = true;
        else if (key == 'p')
            settings.sampling = true;
        else if (key == 'f')
            settings.firstResult = true;
        else if (key != 't' || !(std::istringstream(optarg) >> settings.tuningSeconds) || settings.tuningSeconds < 0)
            return {};
    }
    return optind == count ? std::optional(settings) : std::nullopt;
}

std::string oneLine(const std::string& text) {
    return std::regex_replace(text, std::regex("[\n|]+"), " ");
}

engine::Report presentDevice() {
    support::NetBuilder builder;
    builder.add("ReLU", "relu", {builder.input()});
    cv::dnn::Net net = builder.build();
    engine::accelerate(net);
    return engine::report(net);
}

void printSteps(const engine::Report& report) {
    std::cout << "```\n";
    for (const engine::StepReport& step : report.steps) {
        std::cout << cv::format("%-24s %8.1f us  %s  [%s]", step.layers.empty() ? "-" : step.layers.front().c_str(),
                                step.microseconds, step.kernel.c_str(), step.origin.c_str());
        for (const std::string& reason : step.fallbackReasons)
            std::cout << "; " << oneLine(reason);
        std::cout << '\n';
    }
    std::cout << "```" << std::endl;
}

class Table {
public:
    explicit Table(Settings settings) : settings_(std::move(settings)) {}

    void printHeader() {
        const engine::Report device = presentDevice();
        device_ = device.device;
        stockOnDevice_ = settings_.stock && aimStockAt(device.device);
        std::cout << "Device: " << device.device << ", driver " << device.driver << ". OpenCV " CV_VERSION ".\n";
        if (!support::haveTestData())
            std::cout << "OCL4DNN_TEST_DATA is not set: all weights are seeded, and the untuned rows are left out.\n";
        std::cout << "\n| Row | ms | Launches | Working MB | Weights MB | Max error |"
                  << (settings_.stock ? " OpenCV CPU ms | OpenCV OpenCL ms |" : "") << " Notes |\n"
                  << "|---|--:|--:|--:|--:|--:|" << (settings_.stock ? "--:|--:|" : "") << "---|" << std::endl;
    }

    void print(const Row& row) {
        try {
            if (settings_.sampling)
                printSampling(row);
            else if (row.timed == Timed::StartUp)
                printStartUp(row);
            else
                printFrame(row);
        } catch (const std::exception& error) {
            passed_ = false;
            printLine({row.id, "", "", "", "", ""}, "FAILED: " + oneLine(error.what()));
        }
    }

    bool passed() const { return passed_; }

private:
    void printLine(support::Names cells, const std::string& notes) const {
        cells.resize(settings_.stock ? 8 : 6);
        for (const std::string& cell : cells)
            std::cout << "| " << cell << ' ';
        std::cout << "| " << notes << " |" << std::endl;
    }

    std::string verdict(const support::Comparison& check) {
        passed_ = passed_ && check.matches();
        return check.matches() ? "" : "MISMATCH: " + check.mismatch + ". ";
    }

    std::string notes(const Row& row, const Measurement& result) const {
        std::string text;
        if (row.timed == Timed::DetectionOutput)
            text += "Device time of DetectionOutput alone. ";
        if (row.timed == Timed::Frame)
            text += cv::format("setInput takes %.2f ms. ", result.timing.copyMilliseconds);
        if (row.timed == Timed::Detector)
            text += cv::format("%.0f frames a second. ", 1000 / result.timing.milliseconds);
        if (const auto base = results_.find(row.baseline); base != results_.end())
            text += cv::format("%.1fx the time and %.1fx the working memory of %s. ",
                               result.timing.milliseconds / base->second.timing.milliseconds,
                               static_cast<double>(result.report.workingBytes) /
                                   static_cast<double>(base->second.report.workingBytes),
                               row.baseline.c_str());
        if (settings_.tuningSeconds > 0)
            text += cv::format("Tuned in %.1f s. ", result.firstForwardSeconds);
        for (const std::string& reason : result.report.fallbackReasons)
            text += oneLine(reason) + ". ";
        const auto fallbacks = std::count_if(result.report.steps.begin(), result.report.steps.end(),
                                             [](const auto& step) { return !step.fallbackReasons.empty(); });
        if (fallbacks > 0)
            text += "Steps that fall back: " + std::to_string(fallbacks) + ". ";
        return text;
    }

    std::string stockCell(const Row& row, cv::dnn::Target target, double ourMilliseconds) {
        if (target != cv::dnn::DNN_TARGET_CPU && !stockOnDevice_)
            return "cannot use the device";
        // Stock OpenCV has FP16 on Intel alone, so rows of one network and shape share its FP32 time.
        const std::tuple key{row.model.get(), row.size.width, row.size.height, row.batch, target};
        try {
            if (stockTimings_.count(key) == 0)
                stockTimings_.emplace(key, measureStock(row, target));
        } catch (const cv::Exception&) {
            return "throws";
        }
        const Timing& stock = stockTimings_.at(key);
        return cv::format("%.2f (%.1fx)%s", stock.milliseconds, stock.milliseconds / ourMilliseconds,
                          stock.check.matches() ? "" : ", wrong");
    }

    void printFrame(const Row& row) {
        const Measurement result = row.timed == Timed::Detector
                                       ? measureFrames(row, settings_.tuningSeconds)
                                       : measureEngine(row, settings_.tuningSeconds, settings_.steps);
        const auto megabytes = [](size_t bytes) { return cv::format("%.1f", static_cast<double>(bytes) / 1e6); };
        support::Names cells{row.id,
                             cv::format("%.3f", result.timing.milliseconds),
                             std::to_string(result.report.launches),
                             megabytes(result.report.workingBytes),
                             megabytes(result.report.weightBytes),
                             cv::format("%.1e", result.timing.check.error)};
        if (settings_.stock && row.timed == Timed::Frame && row.model->runsOnStockOpenCv())
            for (const cv::dnn::Target target : {cv::dnn::DNN_TARGET_CPU, cv::dnn::DNN_TARGET_OPENCL})
                cells.push_back(stockCell(row, target, result.timing.milliseconds));
        printLine(cells, verdict(result.timing.check) + notes(row, result));
        if (settings_.steps)
            printSteps(result.report);
        results_.emplace(row.id, result);
    }

    void printSampling(const Row& row) {
        const SamplingCost cost = measureSampling(row);
        printLine(
            {row.id, cv::format("%.3f", cost.laterFrames[1] / SamplingCost::frames), "", "", "",
             cv::format("%.1e", cost.check.error)},
            verdict(cost.check) +
                cv::format(
                    "Sampling adds %.2f%% in all. The first frame takes %.0f ms, and %.0f without it; a later sampled "
                    "one %.2f and %.2f. Fallbacks: %zu.",
                    100 * ((cost.firstFrame[1] + cost.laterFrames[1]) / (cost.firstFrame[0] + cost.laterFrames[0]) - 1),
                    cost.firstFrame[1], cost.firstFrame[0], cost.earlyFrame[1], cost.earlyFrame[0],
                    cost.report.fallbackReasons.size()));
    }

    //! The first process finds every cache empty, the drivers' too, and fills them for the second.
    void printStartUp(const Row& row) {
        const std::string cache = support::shellQuoted((support::scratchFolder() / "start-up").string());
        const std::string command = "CUDA_CACHE_PATH=" + cache + "/cuda XDG_CACHE_HOME=" + cache +
                                    " POCL_CACHE_DIR=" + cache + "/pocl OPENCV_OCL4DNN_CONFIG_PATH=" + cache +
                                    "/engine OPENCV_OPENCL_DEVICE=" + support::shellQuoted("::" + device_) + " " +
                                    support::shellQuoted(settings_.program) + " --first-result --rows " + row.id;
        for (const char* state : {"-cold", "-warm"}) {
            // OpenCV's log may come first on the same stream.
            const std::string output = support::runCommand(command);
            std::istringstream line(output.substr(output.rfind('\t')));
            Timing timing;
            line >> timing.milliseconds >> timing.check.error >> std::ws;
            std::getline(line, timing.check.mismatch);
            printLine({row.id + state, cv::format("%.0f", timing.milliseconds), "", "", "",
                       cv::format("%.1e", timing.check.error)},
                      verdict(timing.check));
        }
    }

    Settings settings_;
    std::string device_;
    bool stockOnDevice_ = false;
    bool passed_ = true;
    std::map<std::string, Measurement> results_;
    std::map<std::tuple<support::Model*, int, int, int, cv::dnn::Target>, Timing> stockTimings_;
};

int run(const Settings& settings) {
    const std::regex wanted(settings.rows);
    std::vector<Row> rows;
    std::string ids;
    std::vector<Row> known = settings.networks.empty() ? std::vector<Row>() : exportedRows(settings.networks);
    const std::vector<Row> builtIn = allRows();
    known.insert(known.begin(), builtIn.begin(), builtIn.end());
    for (const Row& row : known) {
        ids += " " + row.id;
        if (std::regex_search(row.id, wanted))
            rows.push_back(row);
    }
    if (rows.empty()) {
        std::cerr << "no row matches '" << settings.rows << "'; the rows are" << ids << '\n';
        return 2;
    }
    if (settings.firstResult) {
        const Timing timing = measureFirstResult(rows.front());
        std::cout << '\t' << timing.milliseconds << ' ' << timing.check.error << ' ' << timing.check.mismatch << '\n';
        return 0;
    }
    Table table(settings);
    table.printHeader();
    for (const Row& row : rows)
        table.print(row);
    return table.passed() ? 0 : 1;
}

} // namespace
} // namespace perf

int main(int count, char** arguments) {
    try {
        if (const std::optional<perf::Settings> settings = perf::parseArguments(count, arguments))
            return perf::run(*settings);
        std::cerr << perf::usage;
        return 2;
    } catch (const std::exception& error) {
        std::cerr << "ocl4dnn_perf: " << error.what() << '\n';
        return 1;
    }
}
