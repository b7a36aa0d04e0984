#pragma once

#include "graph/graph_builder.hpp"

namespace cv::ocl4dnn_ext {

// Inputs: [outer][inner][row][depth] and [outer][inner][depth][column]. Outer and inner sizes of 1 broadcast.
struct MatrixProduct {
    static const Definition& definition();
};

// Multiplies the matrices in the last two axes, and broadcasts over the others.
Value timesTensor(const Value& left, const Value& right, const Shape& output, GraphBuilder& builder);

} // namespace cv::ocl4dnn_ext
