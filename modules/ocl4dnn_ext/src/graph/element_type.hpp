#pragma once

#include <cstdint>

namespace cv::ocl4dnn_ext {

// Kernels number them alike, in common.h. Whatever the type, they compute in FP32, so integers are exact up to 2^24.
enum class ElementType : std::uint8_t { Float32, Float16, Int32, Bool };

// A bool takes two, since kernels index the arena with ints, and 4 GiB of single bytes would overflow one.
constexpr int bytesIn(ElementType type) {
    return type == ElementType::Float16 || type == ElementType::Bool ? 2 : 4;
}

} // namespace cv::ocl4dnn_ext
