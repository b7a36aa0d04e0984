// The matrix instructions that kernels can use, and which devices may have them.
#pragma once

#include "driver_report.hpp"
#include "program_source.hpp"

namespace cv::ocl4dnn_ext {

// With the rates that are usual for it.
MatrixInstruction matrixInstruction(MatrixKind kind);

// The one that the device's architecture should have. A probe decides whether it works.
MatrixInstruction matrixInstructionOf(const DriverReport& report);

// The time of an FP32 product on the units, over that of plain multiply-adds.
double splitCost(const MatrixRates& rates);

// What to multiply an estimate by. Units that are no quicker than plain multiply-adds are left for tuning to try, as
// for FP32 on a GeForce.
double handicapOf(const MatrixRates& rates, bool isHalf);

// Whether a device with the one can run the other as it is.
bool includes(MatrixKind own, MatrixKind wanted);

// "WMMA (RDNA3)"
std::string_view nameOf(MatrixKind kind);

// The subgroups on which the instruction runs, which may be narrower than the device's usual ones. None if the device
// lacks its vendor's.
Subgroups matrixSubgroupsOf(const DeviceTraits& traits);

// For matrix_instruction.h, with those of subgroup.h.
Defines matrixDefinesFor(const DeviceTraits& traits);

} // namespace cv::ocl4dnn_ext
