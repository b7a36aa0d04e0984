// The folder that `ocl4dnn kernels` writes. docs/devices.md describes it.
#pragma once

#include "runtime/engine.hpp"

#include <opencv2/dnn.hpp>

#include <filesystem>

namespace tool {

// What `engine` would run to compute all the outputs of `net`, which must not be accelerated.
std::vector<cv::ocl4dnn_ext::ForeseenStep> foreseeSteps(cv::ocl4dnn_ext::Engine& engine, cv::dnn::Net& net,
                                                        const std::vector<cv::ocl4dnn_ext::Shape>& shapes);

// The name of a program's files, without their extensions.
std::string fileStemOf(const cv::ocl4dnn_ext::ProgramSource& program);

// Writes what `engine` would build to compute all the outputs of `net`, which must not be accelerated. Returns the
// number of programs.
size_t writeKernelFolder(const std::filesystem::path& folder, cv::ocl4dnn_ext::Engine& engine, cv::dnn::Net& net,
                         const std::vector<cv::ocl4dnn_ext::Shape>& inputs);
// The same for any steps.
size_t writeKernelFolder(const std::filesystem::path& folder, const cv::ocl4dnn_ext::Target& target,
                         cv::ocl4dnn_ext::Precision precision,
                         const std::vector<cv::ocl4dnn_ext::ForeseenStep>& foreseen);

} // namespace tool
