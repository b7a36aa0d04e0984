#pragma once

#include "graph/graph.hpp"

namespace cv::ocl4dnn_ext {

// Zero padding becomes part of the convolution that reads it.
void foldPadding(GraphEditor& editor);
// Scales and shifts for each channel move from the start of an epilogue into the weights.
void foldAffines(GraphEditor& editor);
// Two convolutions with one input and one window become one with two outputs.
void mergeSiblings(GraphEditor& editor);
// Reorders the nodes so that independent convolutions of one kind share a launch. Nothing may reorder them afterwards.
void batchConvolutions(Graph& graph);

} // namespace cv::ocl4dnn_ext
