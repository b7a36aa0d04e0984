#pragma once

#include "graph.hpp"

namespace cv::ocl4dnn_ext {

// Runs the passes below, in their order.
void optimize(Graph& graph);

void removeDeadNodes(Graph& graph);
// Zero padding becomes part of the convolution that reads it.
void foldPadding(Graph& graph);
// Scales and shifts per channel go into the preceding convolution's weights, or join into one.
void foldAffines(Graph& graph);
// Swish, HardSwish and Mish that are spelt out as x * gate(x) become one activation.
void joinGates(Graph& graph);
// Activations and residual sums are computed by the kernel that produces their input.
void fuseEpilogues(Graph& graph);
// Two convolutions with one input and one window become one with two outputs.
void mergeSiblings(Graph& graph);
// Reorders the nodes so that independent convolutions of one kind share a launch.
void batchConvolutions(Graph& graph);

// The values, one per channel, of a constant that varies along no other axis of `shape`; otherwise empty.
std::vector<float> perChannelConstant(const Tensor& tensor, const Shape& shape);

} // namespace cv::ocl4dnn_ext
