#pragma once

#include "host_buffer.hpp"

namespace cv::ocl4dnn_ext {

// Ordinary memory if the device is a CPU, or if its driver refuses.
std::shared_ptr<unsigned char> newPinnedMemory(const Device& device, size_t bytes);

// A buffer in the host's memory that stays mapped while kernels use it. It is empty where that is not known to work: on
// all but NVIDIA's cards, and a CPU that stands in for a card.
HostBuffer newMappedBuffer(const Device& device, size_t bytes);

} // namespace cv::ocl4dnn_ext
