#pragma once

#include "device.hpp"

namespace cv::ocl4dnn_ext {

// For a trial whose failure is remembered: an error counts against what is tried only if it comes twice.
template <typename Trial>
auto withSecondChance(const Trial& trial) {
    try {
        return trial();
    } catch (const DeviceError&) {
        return trial();
    }
}

} // namespace cv::ocl4dnn_ext
