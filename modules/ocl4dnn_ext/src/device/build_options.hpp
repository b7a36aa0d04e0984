#pragma once

#include "device.hpp"

namespace cv::ocl4dnn_ext {

// What the driver's compiler is given along with a program's text.
std::string buildOptions(const Device::State& state, const Defines& defines);

} // namespace cv::ocl4dnn_ext
