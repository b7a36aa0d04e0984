#pragma once

#include "graph/request.hpp"
#include "sized_layer.hpp"

namespace cv::ocl4dnn_ext {

// The graph's outputs are all those of the `wanted` layers, in that order. A layer without a kernel becomes a
// HostLayer.
Graph importGraph(const SizedNetwork& network, const std::vector<int>& wanted, Processor processor);

// Every type that runs on the device in some form, or is folded into a constant.
std::vector<std::string> supportedTypes();

} // namespace cv::ocl4dnn_ext
