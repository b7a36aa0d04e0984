#pragma once

#include "graph/expression.hpp"
#include "graph/shape.hpp"

namespace cv::ocl4dnn_ext {

// A convolution's activation, and then the maximum of each 2x2 of its pixels. The task's outputs and its epilogue are
// the pooling's.
struct FusedPooling {
    Rectifier activation;
    // Whether the last windows hold only one row, and only one column.
    bool hasOddHeight = false;
    bool hasOddWidth = false;

    // The shape of what it pools into `output`.
    Shape inputFor(const Shape& output) const {
        return {output[0], 2 * output[1] - hasOddHeight, 2 * output[2] - hasOddWidth, output[3]};
    }
};

} // namespace cv::ocl4dnn_ext
