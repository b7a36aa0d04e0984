#pragma once

#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {

#define OPERATION(name) OperationSweep name##Sweep();
#include "operations.def"
#undef OPERATION

// Those of every operation.
std::vector<SweepCase> sweepCases();

// Every kernel on subgroup.h, in FP32.
void sweepSubgroupKernels(Sweep& sweep, const Subgroups& subgroups);

} // namespace cv::ocl4dnn_ext::test
