#pragma once

#include "device.hpp"

namespace cv::ocl4dnn_ext {

// What a bug report needs to say of a device: names with their values, in the order to print them.
std::vector<std::pair<std::string, std::string>> factsOf(const Device& device, const DeviceTraits& probed);

} // namespace cv::ocl4dnn_ext
