#pragma once

#include "plan.hpp"

namespace cv::ocl4dnn_ext {

// Repeats the plan's last frame, and adds each step's median time to a report of it.
Report withTimes(Report report, Plan& plan, int runs, const DeviceTraits& traits);

} // namespace cv::ocl4dnn_ext
