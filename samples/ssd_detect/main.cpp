// Finds objects with an SSD. detector.cpp holds every call into ocl4dnn_ext; the rest is input and output.
#include "console.hpp"
#include "pipeline.hpp"

#include <cstdlib>

namespace ssd_detect {
namespace {

constexpr int failure = 1;
constexpr int usageError = 2;

int run(const Settings& settings) {
    // FFmpeg would otherwise print a line at each attempt to reconnect.
    setenv("OPENCV_FFMPEG_LOGLEVEL", "-8", 0);

    Network network = openNetwork(settings);
    Labels labels = settings.usesDigitModel && settings.labels.empty() ? Labels::digits()
                                                                       : Labels(settings.labels, network.rules.classes);
    Pipeline pipeline(settings);
    Detector detector(settings, std::move(network), std::move(labels));
    if (settings.usesDigitModel)
        say("no --model was given, so looking for printed digits with the built-in model");
    else if (settings.model.empty())
        say("no --model was given, so " + settings.preset + " runs on seeded random weights: its boxes mean nothing");
    return pipeline.run(detector);
}

} // namespace
} // namespace ssd_detect

int main(int count, char** arguments) {
    using namespace ssd_detect;
    try {
        const std::optional<Settings> settings = parseCommandLine({arguments + 1, arguments + count});
        return settings ? run(*settings) : 0;
    } catch (const UsageError& error) {
        say(error.what());
        return usageError;
    } catch (const cv::Exception& error) {
        say(causeOf(error));
    } catch (const std::exception& error) {
        say(error.what());
    }
    return failure;
}
