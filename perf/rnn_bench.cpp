// Times recurrent layers on the present OpenCL device, and checks what it timed against the CPU.
#include "perf/recurrent_gradients.hpp"
#include "perf/timing.hpp"
#include "support/models.hpp"

#include <opencv2/core/ocl.hpp>
#include <opencv2/ocl4dnn_ext.hpp>

#include <getopt.h>

#include <array>
#include <fstream>
#include <iostream>
#include <map>
#include <numeric>
#include <regex>
#include <utility>

namespace perf {
namespace {

namespace engine = cv::ocl4dnn_ext;
using support::Accuracy;

constexpr const char* usage = R"(usage: ocl4dnn_rnn_bench [--rows REGEX] [--peer FILE] [--steps]
  --rows REGEX  only the rows whose id, such as lstm-512-16 or voice, contains a match
  --peer FILE   also give our device-resident times over those that cudnn_rnn_peer.py wrote there
  --steps       also print each step's kernel and device time
The voice row needs OCL4DNN_TEST_DATA. Exits with 1 if a row fails or differs from the CPU.
)";

constexpr std::array<Accuracy, 2> accuracies{Accuracy::Fp32, Accuracy::Fp16};
//! One for each accuracy.
using Pair = std::array<double, 2>;

struct PeerTimes {
    Pair forward{};
    double backward = 0;
};

struct Settings {
    std::regex rows{""};
    std::map<std::string, PeerTimes> peer; // by id
    bool steps = false;
};

std::map<std::string, PeerTimes> readPeer(const std::string& file) {
    std::ifstream lines(file);
    std::map<std::string, PeerTimes> times;
    for (std::string line; std::getline(lines, line);) {
        RecurrentRow row;
        Pair pair{};
        Pair gradients{};
        std::istringstream words(line);
        if (words >> row.type >> row.hidden >> row.batch >> row.steps >> pair[0] >> pair[1]) {
            words >> gradients[0] >> gradients[1];
            times[row.id()] = {pair, gradients[0] + gradients[1]};
        }
    }
    if (times.empty())
        throw std::runtime_error(file + " is missing, or holds none of cudnn_rnn_peer.py's rows");
    return times;
}

std::optional<Settings> parseArguments(int count, char** arguments) {
    const std::array<option, 4> options{{{"rows", required_argument, nullptr, 'r'},
                                         {"peer", required_argument, nullptr, 'p'},
                                         {"steps", no_argument, nullptr, 's'},
                                         {}}};
    Settings settings;
    for (int key = 0; (key = getopt_long(count, arguments, "", options.data(), nullptr)) != -1;) {
        if (key == 'r')
            settings.rows = optarg;
        else if (key == 'p')
            settings.peer = readPeer(optarg);
        else if (key == 's')
            settings.steps = true;
        else
            return {};
    }
    return optind == count ? std::optional(settings) : std::nullopt;
}

//! Repeats the samples of [time][sample][depth] up to a batch.
cv::Mat repeated(const cv::Mat& sequences, int batch) {
    cv::Mat result({sequences.size[0], batch, sequences.size[2]}, CV_32F);
    for (int time = 0; time < sequences.size[0]; ++time)
        for (int sample = 0; sample < batch; ++sample)
            std::copy_n(sequences.ptr<float>(time, sample % sequences.size[1]), sequences.size[2],
                        result.ptr<float>(time, sample));
    return result;
}

cv::Mat forward(cv::dnn::Net& net, const cv::Mat& input, const std::string& layer = "") {
    net.setInput(input);
    return net.forward(layer);
}

cv::dnn::Net accelerated(cv::dnn::Net net, Accuracy accuracy) {
    engine::Options options;
    options.strict = true;
    // A large shape is timed on so few frames that all of them would be sampled.
    options.fp16Sampling = false;
    options.precision = accuracy == Accuracy::Fp16 ? engine::PRECISION_FP16 : engine::PRECISION_FP32;
    engine::accelerate(net, options);
    return net;
}

class Bench {
public:
    explicit Bench(Settings settings) : settings_(std::move(settings)) {}

    bool run() {
        const engine::Report device = engine::report(accelerated(RecurrentRow{"lstm", 1, 1, 1}.network().build(), {}));
        if (!cv::ocl::useOpenCL() || cv::ocl::Device::getDefault().name() != device.device)
            std::cout << "OpenCV's OpenCL is not on this device, so every time is from host to host. Set "
                         "OPENCV_OPENCL_DEVICE.\n";
        std::cout
            << "Device: " << device.device << ", driver " << device.driver << ". Times are in microseconds.\n\n"
            << "| Hidden | Batch | Steps | Type | FP32 | FP16 | FP32 host to host | FP16 host to host | Max error |"
            << " To inputs | To weights |"
            << (settings_.peer.empty() ? "" : " FP32 over peer | FP16 over peer | Backward over peer |")
            << "\n|--:|--:|--:|---|--:|--:|--:|--:|--:|--:|--:|" << (settings_.peer.empty() ? "" : "--:|--:|--:|")
            << '\n';
        int chosen = 0;
        for (const RecurrentRow& row : recurrentRows())
            chosen += attempt(row.id(), [&] { print(row); });
        printRatios("vanilla");
        printRatios("vanilla+output");
        printBackwardRatios();
        if (support::haveTestData())
            chosen += attempt("voice", [&] { printVoice(); });
        if (chosen == 0)
            throw std::runtime_error("no row's id matches --rows");
        return passed_;
    }

private:
    int attempt(const std::string& id, const std::function<void()>& measure) {
        if (!std::regex_search(id, settings_.rows))
            return 0;
        try {
            measure();
        } catch (const std::exception& error) {
            passed_ = false;
            std::cout << id << " FAILED: " << error.what() << std::endl;
        }
        return 1;
    }

    static double requireMatch(const cv::dnn::Net& net, const cv::Mat& actual, const cv::Mat& expected,
                               Accuracy accuracy) {
        const support::Comparison comparison = support::compareTensors(actual, expected, accuracy);
        if (!comparison.matches())
            throw std::runtime_error("it differs from the CPU: " + comparison.mismatch);
        for (const std::string& reason : engine::report(net).fallbackReasons)
            throw std::runtime_error(reason);
        return comparison.error;
    }

    void printSteps(const cv::dnn::Net& net) const {
        for (const engine::StepReport& step : settings_.steps ? engine::profile(net, 5).steps : engine::Report().steps)
            std::cout << cv::format("    %9.1f  %s [%s]\n", step.microseconds, step.kernel.c_str(),
                                    step.origin.c_str());
    }

    // Samples do not meet, and the CPU would take minutes over a large batch, so a batch repeats three of them.
    void prepareAnswer(RecurrentRow row) {
        row.batch = 3;
        if (std::exchange(answered_, row.id()) == row.id())
            return;
        input_ = support::randomTensor({row.steps, row.batch, row.hidden});
        cv::dnn::Net cpu = row.network().build();
        answer_ = forward(cpu, input_, "result");
    }

    void print(const RecurrentRow& row) {
        prepareAnswer(row);
        const support::NetBuilder network = row.network();
        const cv::Mat input = repeated(input_, row.batch);
        Pair resident{};
        Pair hostToHost{};
        Pair errors{};
        for (size_t index = 0; index < accuracies.size(); ++index) {
            cv::dnn::Net net = accelerated(network.build(), accuracies[index]);
            cv::Mat output = forward(net, input, "result");
            engine::profile(net, 1); // which waits for the chains
            cv::UMat from;
            cv::UMat to;
            input.copyTo(from);
            resident[index] = 1000 * medianMilliseconds([&] {
                                  net.setInput(from);
                                  net.forward(to, "result");
                              });
            requireMatch(net, to.getMat(cv::ACCESS_READ), repeated(answer_, row.batch), accuracies[index]);
            hostToHost[index] = 1000 * medianMilliseconds([&] { output = forward(net, input, "result"); });
            errors[index] = requireMatch(net, output, repeated(answer_, row.batch), accuracies[index]);
            printSteps(net);
            // The next batch then finds its packed weights on the device.
            previous_[index] = net;
        }
        const bool goesBack = row.type != "vanilla+output";
        const Pair gradients = goesBack ? gradientBench_.time(row) : Pair{};
        std::cout << cv::format("| %d | %d | %d | %s | %.0f | %.0f | %.0f | %.0f | %.0e, %.0e |", row.hidden, row.batch,
                                row.steps, row.type.c_str(), resident[0], resident[1], hostToHost[0], hostToHost[1],
                                errors[0], errors[1])
                  << (goesBack ? cv::format(" %.0f | %.0f |", gradients[0], gradients[1]) : " | |");
        const RecurrentRow inPeer{row.type.substr(0, row.type.find('+')), row.hidden, row.batch};
        if (const auto peer = settings_.peer.find(inPeer.id()); peer != settings_.peer.end()) {
            const Pair ratios{resident[0] / peer->second.forward[0], resident[1] / peer->second.forward[1]};
            ratios_.emplace(row.type, ratios);
            std::cout << cv::format(" %.2f | %.2f |", ratios[0], ratios[1]);
            if (goesBack && peer->second.backward > 0)
                std::cout << cv::format(
                    " %.2f", backwardRatios_.emplace_back((gradients[0] + gradients[1]) / peer->second.backward));
            std::cout << " |";
        }
        std::cout << std::endl;
    }

    void printRatios(const std::string& plainType) const {
        const size_t count = ratios_.count("lstm") + ratios_.count(plainType);
        if (count == 0 || (plainType != "vanilla" && ratios_.count(plainType) == 0))
            return;
        Pair mean{1, 1};
        Pair worst{};
        for (const auto& [type, ratios] : ratios_) {
            for (size_t index = 0; index < ratios.size() && (type == "lstm" || type == plainType); ++index) {
                mean[index] *= std::pow(ratios[index], 1.0 / static_cast<double>(count));
                worst[index] = std::max(worst[index], ratios[index]);
            }
        }
        std::cout << cv::format("\nOver the peer, on %zu lstm and %s rows: FP32 %.2f by geometric mean and %.2f at "
                                "worst; FP16 %.2f and %.2f.\n",
                                count, plainType.c_str(), mean[0], worst[0], mean[1], worst[1]);
    }

    void printBackwardRatios() const {
        if (backwardRatios_.empty())
            return;
        const double product =
            std::accumulate(backwardRatios_.begin(), backwardRatios_.end(), 1.0, std::multiplies<>());
        std::cout << cv::format(
            "\nThe backward pass over the peer's, on %zu rows: %.2f by geometric mean and %.2f at worst.\n",
            backwardRatios_.size(), std::pow(product, 1 / static_cast<double>(backwardRatios_.size())),
            *std::max_element(backwardRatios_.begin(), backwardRatios_.end()));
    }

    void printVoice() const {
        const support::WorkedExample voice = support::voiceDetector();
        cv::dnn::Net cpu = voice.load();
        cv::dnn::Net net = accelerated(voice.load(), Accuracy::Fp32);
        cv::Mat output = forward(net, voice.input);
        const double ours = 1000 * medianMilliseconds([&] { output = forward(net, voice.input); });
        const double stock = 1000 * medianMilliseconds([&] { forward(cpu, voice.input); });
        const double error = requireMatch(net, output.reshape(1, 1), voice.expected.reshape(1, 1), Accuracy::Fp32);
        std::cout << cv::format(
            "\nThe voice detector, host to host: %.0f, and %.0f on OpenCV's CPU target (%.1fx). Max "
            "error against its float64 answer: %.1e.\n",
            ours, stock, stock / ours, error);
        printSteps(net);
    }

    Settings settings_;
    bool passed_ = true;
    std::string answered_;
    cv::Mat input_;
    cv::Mat answer_;
    std::array<cv::dnn::Net, 2> previous_;
    std::multimap<std::string, Pair> ratios_; // by type
    GradientBench gradientBench_{settings_.steps};
    std::vector<double> backwardRatios_;
};

} // namespace
} // namespace perf

int main(int count, char** arguments) {
    try {
        if (const std::optional<perf::Settings> settings = perf::parseArguments(count, arguments))
            return perf::Bench(*settings).run() ? 0 : 1;
        std::cerr << perf::usage;
    } catch (const std::exception& error) {
        std::cerr << "ocl4dnn_rnn_bench: " << error.what() << '\n';
    }
    return 2;
}
