#include "calibration.hpp"

#include "matrix_units.hpp"
#include "queue.hpp"
#include "stopwatch.hpp"

#include <opencv2/core/utils/logger.hpp>

#include <algorithm>
#include <cmath>
#include <cstring>

namespace cv::ocl4dnn_ext {
namespace {

#include "calibration_tasks.h"

// The families' counts of bytes are above what a kernel really moves. On an H100, this factor turns the measured rate
// into the one to which they were fitted.
constexpr double effectiveBandwidth = 1.35;
// There too, a kernel that does nothing takes this share of the time between launches.
constexpr double deviceShareOfLaunch = 0.6;

Bytes bytesOf(int value) {
    Bytes bytes(sizeof value);
    std::memcpy(bytes.data(), &value, sizeof value);
    return bytes;
}

class Calibrator {
public:
    Calibrator(Device& device, const ProgramStore& programs, const DeviceTraits& traits)
        : device_(device), programs_(programs), program_(calibrationProgram(traits)),
          workGroups_(std::max(32 * traits.computeUnits, 256)), queue_(device),
          values_(device.allocate(size_t{16} * BUFFER_QUADS)), results_(device.allocate(16)) {
        queue_.fill(values_, 0, values_.bytes, 0);
        timeOf(kernelFor(MULTIPLY_AND_ADD, 0, workGroups_));
        deadline_ = hostMicroseconds() + 400e3;
    }

    // Of all work-items together, in a microsecond.
    double turnRateOf(int task) {
        const auto [turns, once] = longEnough(task);
        // The difference leaves out the launch and the wait.
        const double extra = bestTimeOf(kernelFor(task, 3 * turns, workGroups_)) - once;
        return 2.0 * turns * workGroups_ * program_.defines["GROUP_SIZE"] / std::max(extra, once);
    }

    double launchRate() {
        constexpr int launches = 64;
        Kernel kernel = kernelFor(MULTIPLY_AND_ADD, 0, 1);
        const double one = bestTimeOf(kernel);
        kernel.repeats = 1 + launches;
        return launches / std::max(bestTimeOf(kernel) - one, 0.5 * launches);
    }

    bool hasRightEvents() {
        const Kernel kernel = kernelFor(MULTIPLY_AND_ADD, 3 * longEnough(MULTIPLY_AND_ADD).first, workGroups_);
        Queue timed(device_, Queue::Timing::On);
        timed.launchTimed(kernel);
        const Interval event = timed.takeIntervals().at(0);
        const double ratio = (event.end - event.start) / bestTimeOf(kernel);
        return ratio > 1 / 3.0 && ratio < 3;
    }

private:
    Kernel kernelFor(int task, int turns, int workGroups) {
        return device_.makeKernel(program_, programs_, workGroups, {values_, results_, bytesOf(task), bytesOf(turns)});
    }

    double timeOf(const Kernel& kernel) {
        const double start = hostMicroseconds();
        queue_.launch(kernel);
        queue_.finish();
        return hostMicroseconds() - start;
    }

    // Whatever else the device or the host is doing can only add time.
    double bestTimeOf(const Kernel& kernel) {
        double best = timeOf(kernel);
        for (int run = 1; run < 3 && hostMicroseconds() < deadline_; ++run)
            best = std::min(best, timeOf(kernel));
        return best;
    }

    // Turns that take a few milliseconds, and their time.
    std::pair<int, double> longEnough(int task) {
        // Mesa's llvmpipe ends a loop after 65535 turns.
        constexpr int mostTurns = 1 << 14;
        for (int turns = 1;; turns *= 2) {
            const Kernel kernel = kernelFor(task, turns, workGroups_);
            if (turns < mostTurns && timeOf(kernel) < 1500)
                continue;
            if (const double best = bestTimeOf(kernel); best > 1000 || turns == mostTurns)
                return {turns, best};
        }
    }

    Device& device_;
    const ProgramStore& programs_;
    ProgramSource program_;
    int workGroups_;
    Queue queue_;
    Buffer values_;
    Buffer results_;
    double deadline_ = 0; // after it, nothing is timed twice
};

} // namespace

ProgramSource calibrationProgram(const DeviceTraits& traits) {
    Defines defines{{"GROUP_SIZE", std::min(traits.largestGroup, 128)}};
    return {"calibrate", traits.hasMatrixUnits ? defines.add(matrixDefinesFor(traits)) : defines};
}

DeviceRates measureRates(Device& device, const ProgramStore& programs, const DeviceTraits& traits) {
    const double start = hostMicroseconds();
    Calibrator calibrator(device, programs, traits);
    DeviceRates rates;
    // These come first, since an idle GPU takes a while to raise its clock.
    rates.hasRightEvents = calibrator.hasRightEvents();
    rates.launches = calibrator.launchRate();
    rates.globalBytes = 16.0 * TURN_GLOBAL_QUADS * calibrator.turnRateOf(READ_GLOBAL_MEMORY);
    rates.localBytes = 16.0 * TURN_TILE_STEPS * TILE_STEP_QUADS * calibrator.turnRateOf(READ_LOCAL_MEMORY);
    rates.multiplyAdds = TURN_MULTIPLY_ADDS * calibrator.turnRateOf(MULTIPLY_AND_ADD);
    const MatrixInstruction& matrix = traits.matrixInstruction;
    for (int format = 0; traits.hasMatrixUnits && format < (matrix.takesFloats() ? 3 : 1); ++format)
        rates.matrixMultiplyAdds[format] = (format == 2 ? 1.0 : 2.0) * matrix.m * matrix.wordsOfB * TURN_PRODUCTS *
                                           calibrator.turnRateOf(MULTIPLY_MATRICES + format);
    CV_LOG_INFO(nullptr,
                "ocl4dnn_ext: measured the device in " << std::lround((hostMicroseconds() - start) / 1000) << " ms");
    return rates;
}

DeviceTraits withRates(DeviceTraits traits, const DeviceRates& rates) {
    const double unitCycles = 1.0 * traits.computeUnits * traits.megahertz;
    traits.multiplyAddsPerCycle = rates.multiplyAdds / unitCycles;
    const auto [halves, bfloats, tf32] = rates.matrixMultiplyAdds;
    if (halves > 0)
        traits.matrixInstruction.rates = {halves / rates.multiplyAdds, bfloats / rates.multiplyAdds,
                                          tf32 / rates.multiplyAdds};
    const double stepInstructions = 16.0 * TILE_STEP_QUADS * rates.multiplyAdds / rates.localBytes;
    traits.unit.localReadInstructions = std::max((stepInstructions - TILE_STEP_MULTIPLY_ADDS) / TILE_STEP_QUADS, 1.0);
    traits.unit.bytesPerCycle = effectiveBandwidth * rates.globalBytes / unitCycles;
    traits.launchInterval = 1 / rates.launches;
    traits.launchCycles = deviceShareOfLaunch * traits.launchInterval * traits.megahertz;
    traits.hasRightEvents = rates.hasRightEvents;
    return traits;
}

} // namespace cv::ocl4dnn_ext
