#pragma once

#include <opencv2/ocl4dnn_ext.hpp>

namespace preload {

// getPerfProfile() marks a fused layer by a time of zero, and programs expect that mark just where OpenCV's own OpenCL
// target fuses. This gives it to those of them that the engine did fuse, and adds their time to their convolution's.
void markFusedLayers(const cv::dnn::Net& original, const cv::ocl4dnn_ext::Report& report, std::vector<double>& timings);

} // namespace preload
