#pragma once

#include "device/device.hpp"

#include <opencv2/core.hpp>

namespace cv::ocl4dnn_ext {

// Puts Mats where the device reads them at full speed, so that setInput()'s own copy is the only one on the host.
// It lives as long as the process.
MatAllocator* pinnedAllocatorFor(Device& device);

// Makes a Mat over foreign data keep `memory` alive, as do its copies.
void attachOwner(Mat& mat, std::shared_ptr<void> memory, Device& device);

} // namespace cv::ocl4dnn_ext
