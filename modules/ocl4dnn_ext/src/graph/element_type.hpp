#pragma once

#include <cstdint>

namespace cv::ocl4dnn_ext {

// Kernels number them alike, in common.h. Whatever the type, they compute in FP32, so integers are exact up to 2^24.
enum class ElementType : std::uint8_t { Float32, Float16, Int32, Bool };

struct ElementTraits {
    const char* name;
    int bytes;
};

constexpr ElementTraits traitsOf(ElementType type) {
    // A bool takes two bytes, since kernels index the arena with ints, and 4 GiB of single bytes would overflow one.
    constexpr ElementTraits rows[] = {{"f32", 4}, {"f16", 2}, {"i32", 4}, {"bool", 2}};
    return rows[static_cast<int>(type)];
}

} // namespace cv::ocl4dnn_ext
