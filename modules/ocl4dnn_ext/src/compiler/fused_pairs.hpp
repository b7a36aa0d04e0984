// Two jobs that one could replace: a depthwise convolution and the 1x1 one after it, or a convolution and its pooling.
// Whether that is quicker depends on the device and the size, so it is decided here and not in a pass.
#pragma once

#include "placement.hpp"
#include "selection.hpp"

namespace cv::ocl4dnn_ext {

// Fuses the pairs that are quicker so: by their tuning, or else by the cost model. Returns the ranking of each job that
// is left.
std::vector<Choice> fuseAndRank(Schedule& schedule, const Target& target, const Precedents& precedents = {});

// The schedule's jobs, and the fused ones that could replace some of them.
std::vector<Job> jobsToTune(const Schedule& schedule, const Target& target);

} // namespace cv::ocl4dnn_ext
