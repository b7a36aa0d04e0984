#pragma once

#include "graph/operation.hpp"

namespace cv::ocl4dnn_ext {

struct Softmax {
    int axis = 0;
    bool logarithmic = false;

    static const Definition& definition();
};

} // namespace cv::ocl4dnn_ext
