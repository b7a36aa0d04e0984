// Builds chains, and finds out whether a device can run them at all.
#pragma once

#include "chain_plan.hpp"
#include "target.hpp"

namespace cv::ocl4dnn_ext {

// A kernel for each chain, still without its arena. `counters` must be zeros, and then stay so between launches.
std::vector<Kernel> bindChains(const ChainPlan& plan, const Buffer& counters, Target& target);

// Empty if work-groups saw each other's writes in time. A device that passes is not asked again.
std::string faultOfChains(Target& target);

} // namespace cv::ocl4dnn_ext
