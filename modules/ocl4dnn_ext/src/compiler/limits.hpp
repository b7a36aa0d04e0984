#pragma once

#include "target.hpp"

namespace cv::ocl4dnn_ext {

// Why the device could not hold one of the recipe's buffers, or its kernels could not number their work-items.
// Empty if they can.
std::string whyTooLarge(const Recipe& recipe, const Target& target);

// "12 MB"
std::string megabytes(size_t bytes);

} // namespace cv::ocl4dnn_ext
