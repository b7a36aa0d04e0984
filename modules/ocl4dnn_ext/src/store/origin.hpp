#pragma once

#include <cstdint>

namespace cv::ocl4dnn_ext {

// Why a configuration ranks where it does.
enum class Origin : std::uint8_t { UserTuning, ShippedTuning, ArchitectureTuning, CostModel, Bundle };

} // namespace cv::ocl4dnn_ext
