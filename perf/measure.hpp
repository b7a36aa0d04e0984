// Times one row, and checks what it timed against the CPU.
#pragma once

#include "perf/rows.hpp"

#include <opencv2/ocl4dnn_ext.hpp>

#include <array>

namespace perf {

struct Timing {
    double milliseconds = 0;
    support::Comparison check;
    //! The part that OpenCV's setInput takes to copy the blob.
    double copyMilliseconds = 0;
};

struct Measurement {
    Timing timing;
    cv::ocl4dnn_ext::Report report;
    //! Compiling, self-checks and any tuning.
    double firstForwardSeconds = 0;
};

//! The report has each step's device time if `withSteps` is set.
Measurement measureEngine(const Row& row, double tuningSeconds, bool withSteps);

//! Points stock OpenCV's OpenCL target at the device of this name; false if it cannot use it.
bool aimStockAt(const std::string& device);

Timing measureStock(const Row& row, cv::dnn::Target target);

//! From accelerate to the first result, which is a start-up only if this process has not used OpenCL yet.
Timing measureFirstResult(const Row& row);

//! Milliseconds in FP16, without sampling and with it.
struct SamplingCost {
    static constexpr int frames = 10000;
    //! After the first, and all sampled.
    static constexpr int earlyFrames = 9;
    std::array<double, 2> firstFrame{};
    std::array<double, 2> earlyFrame{};
    std::array<double, 2> laterFrames{};
    support::Comparison check;
    cv::ocl4dnn_ext::Report report;
};

SamplingCost measureSampling(const Row& row);

} // namespace perf
