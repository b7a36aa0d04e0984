#pragma once

#include "window.hpp"

namespace cv::ocl4dnn_ext::test {

inline Window square(int size, int stride = 1, int padding = 0, int dilation = 1) {
    return {{size, stride, dilation, padding}, {size, stride, dilation, padding}};
}

// The output, with as much padding at the far ends as at the near ones.
inline Shape slidOver(const Shape& input, const Window& window, int channels) {
    const auto size = [](int length, const WindowAxis& axis) {
        return (length + 2 * axis.padding - axis.dilation * (axis.size - 1) - 1) / axis.stride + 1;
    };
    return {input[0], size(input[1], window.y), size(input[2], window.x), channels};
}

} // namespace cv::ocl4dnn_ext::test
