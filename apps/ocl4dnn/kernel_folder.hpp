// The folder that `ocl4dnn kernels` writes. docs/devices.md describes it.
#pragma once

#include "engine/engine.hpp"

#include <opencv2/dnn.hpp>

#include <filesystem>

namespace tool {

// Writes what `engine` would build to compute all the outputs of `net`, which must not be accelerated. Returns the
// number of programs.
size_t writeKernelFolder(const std::filesystem::path& folder, cv::ocl4dnn_ext::Engine& engine, cv::dnn::Net& net,
                         const std::vector<cv::ocl4dnn_ext::Shape>& inputs);

} // namespace tool
