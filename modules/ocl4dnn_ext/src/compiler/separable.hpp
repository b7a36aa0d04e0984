// Finds the depthwise convolutions that the 1x1 convolution after them could compute as it goes.
#pragma once

#include "placement.hpp"

namespace cv::ocl4dnn_ext {

struct SeparablePair {
    size_t depthwise = 0; // indices of jobs
    size_t pointwise = 0;
    Job fused;
};

std::vector<SeparablePair> findSeparablePairs(const Schedule& schedule);

// Replaces each pair's two jobs with its fused one.
void fuse(Schedule& schedule, const std::vector<SeparablePair>& pairs);

} // namespace cv::ocl4dnn_ext
