#pragma once

#include "graph/graph.hpp"

namespace cv::ocl4dnn_ext {

// Runs every pass. `storage` is Float32, or Float16 for the tensors that can do with it.
void optimize(Graph& graph, ElementType storage);

} // namespace cv::ocl4dnn_ext
