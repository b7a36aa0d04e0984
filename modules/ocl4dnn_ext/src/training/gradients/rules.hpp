// Each rule gives a node's inputs their share of `gradient`, which is that of its first output.
#pragma once

#include "gradients.hpp"

namespace cv::ocl4dnn_ext::training {

void throughElementwise(const Node& node, const Value& gradient, Gradients& all);
void throughConvolution(const Node& node, const Value& gradient, Gradients& all);
void throughMatrixProduct(const Node& node, const Value& gradient, Gradients& all);
void throughPooling(const Node& node, const Value& gradient, Gradients& all);
void throughRecurrence(const Node& node, const Value& gradient, Gradients& all);

// Undoes a broadcast from `shape`.
Value summedTo(const Value& value, const Shape& shape, GraphBuilder& builder);

// [column][channel], from [row][channel] and [row][column].
Value gradientOfMatrix(const Value& inputs, const Value& gradient, GraphBuilder& builder);

} // namespace cv::ocl4dnn_ext::training
