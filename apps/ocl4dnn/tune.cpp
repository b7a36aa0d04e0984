#include "interrupt.hpp"
#include "model.hpp"
#include "report_text.hpp"
#include "text.hpp"

#include "store/cache_folder.hpp"
#include "store/cache_maintenance.hpp"
#include "support/platform.hpp"

#include <cmath>
#include <cstdio>
#include <iostream>

namespace tool {
namespace {

using namespace cv::ocl4dnn_ext;

// Redraws one line on a terminal. In a log it adds a line at every tenth.
class ProgressBar {
public:
    ~ProgressBar() {
        if (onTerminal_ && shownTenths_ >= 0)
            std::cerr << '\n';
    }

    void show(double fraction, const std::string& layer) {
        constexpr int width = 30;
        fraction = std::clamp(fraction, 0.0, 1.0);
        const int tenths = static_cast<int>(fraction * 10);
        const std::string done(static_cast<size_t>(fraction * width), '#');
        const std::string line = cv::format("[%-*s] %3.0f%% ", width, done.c_str(), 100 * fraction);
        if (onTerminal_)
            std::cerr << '\r' << line << cv::format("%-36.36s", layer.c_str());
        else if (tenths != shownTenths_)
            std::cerr << line << layer << '\n';
        shownTenths_ = tenths;
    }

private:
    bool onTerminal_ = support::isTerminal(stderr);
    int shownTenths_ = -1;
};

Report search(const Model& model, double budgetSeconds) {
    ProgressBar bar;
    Options options = model.options();
    options.tuningSeconds = budgetSeconds;
    options.tuningProgress = [&](double fraction, const cv::String& layer) {
        bar.show(fraction, layer);
        return !isInterrupted();
    };
    catchInterrupt();
    return model.profile(options);
}

// Building and timing the tuned network takes at most about as long as it did for the untuned one.
double defaultBudget(double spentSeconds) {
    constexpr double wholeCommand = 120;
    constexpr double lastCandidate = 10;
    return wholeCommand - lastCandidate - 2 * spentSeconds;
}

} // namespace

int tune(const ModelArguments& arguments, std::optional<double> budgetSeconds) {
    if (budgetSeconds && !(std::isfinite(*budgetSeconds) && *budgetSeconds > 0))
        throw std::runtime_error("--budget must be a positive number of seconds");
    cv::TickMeter preparation;
    preparation.start();
    const Model model(arguments);
    const std::filesystem::path folder = requireCacheFolder();
    requireWritableTuning(folder);

    std::cerr << "Timing the present kernels...\n";
    const Report before = model.profile(model.options());
    std::cout << headingOf(before) << cv::format("\nBefore: %.1f us of device time", totalMicroseconds(before))
              << std::endl;
    preparation.stop();
    const double seconds = budgetSeconds.value_or(defaultBudget(preparation.getTimeSec()));
    if (seconds <= 0)
        throw std::runtime_error("this device is too slow to tune this model within 2 minutes; give --budget SECONDS");
    const Report after = search(model, seconds);
    std::cout << cv::format("After:  %.1f us of device time\n", totalMicroseconds(after));
    printFallbacks(after);

    const auto tuned = std::count_if(after.steps.begin(), after.steps.end(),
                                     [](const StepReport& step) { return step.origin == "user tuning"; });
    std::cout << (isInterrupted() ? "Stopped early. " : "") << "The tuning in " << ownSubfolder(folder).string()
              << " covers " << tuned << " of " << counted(after.steps.size(), "step") << ".\n";
    return isInterrupted() ? interruptedStatus : 0;
}

} // namespace tool
