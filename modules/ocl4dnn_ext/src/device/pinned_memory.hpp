#pragma once

#include "device.hpp"

namespace cv::ocl4dnn_ext {

// Ordinary memory if the device is a CPU, or if its driver refuses.
std::shared_ptr<unsigned char> newPinnedMemory(const Device& device, size_t bytes);

} // namespace cv::ocl4dnn_ext
