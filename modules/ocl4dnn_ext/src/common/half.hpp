#pragma once

#include <cstdint>

namespace cv::ocl4dnn_ext {

inline constexpr float largestHalf = 65504;

std::uint16_t toHalf(float value);
float fromHalf(std::uint16_t bits);

} // namespace cv::ocl4dnn_ext
