// The compute units of each GPU architecture.
#pragma once

#include "device_traits.hpp"

namespace cv::ocl4dnn_ext {

ComputeUnit nvidiaUnit(int computeCapability);
// Tonga, Fiji, Polaris, Vega and CDNA.
ComputeUnit gcnUnit();
// A work-group processor, which is two of what AMD calls compute units.
ComputeUnit rdnaUnit();
// Eight execution units: a subslice up to Gen11, and half of a dual subslice or an Xe core after it.
ComputeUnit intelUnit();

} // namespace cv::ocl4dnn_ext
