#include "profile.hpp"

#include "common/error.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {

Report withTimes(Report report, Plan& plan, int runs, const DeviceTraits& traits) {
    if (runs < 1)
        fail("a profile needs at least one run");
    std::vector<std::vector<double>> times(report.steps.size());
    try {
        for (int run = 0; run < runs; ++run) {
            const std::vector<double> microseconds = plan.timeSteps();
            for (size_t step = 0; step < times.size(); ++step)
                times[step].push_back(microseconds[step]);
        }
    } catch (const DeviceError& error) {
        fail("cannot profile on " + report.device + ": " + error.what());
    }
    for (size_t index = 0; index < times.size(); ++index) {
        StepReport& step = report.steps[index];
        std::nth_element(times[index].begin(), times[index].begin() + runs / 2, times[index].end());
        step.microseconds = times[index][runs / 2];
        if (step.microseconds > 0)
            step.shareOfPeak = plan.arithmeticOfStep(index) / step.microseconds / traits.peakOperationsPerMicrosecond();
    }
    return report;
}

} // namespace cv::ocl4dnn_ext
