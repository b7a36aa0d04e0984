#pragma once

#include "ops/lines/lines.hpp"

namespace cv::ocl4dnn_ext {

// x / (sum of |x|^power + epsilon)^(1 / power)
struct Normalize {
    AxisRange axes;
    float power = 2;
    float epsilon = 0;

    static const Definition& definition();
};

} // namespace cv::ocl4dnn_ext
