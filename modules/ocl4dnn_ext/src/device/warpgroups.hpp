// The host's side of warpgroup.h.
#pragma once

#include "program_store.hpp"

namespace cv::ocl4dnn_ext {

inline constexpr int warpgroupSize = 128;
// Far more than the driver reports, so the probe tries it.
inline constexpr size_t warpgroupLocalBytes = 224 << 10;

// Whether the program's binary must pass through withHopperInstructions() and be built again.
bool hidesHopperInstructions(const Defines& defines);

// Takes and gives PTX.
Bytes withHopperInstructions(const Bytes& binary);

} // namespace cv::ocl4dnn_ext
