// Chooses the kernels for a whole schedule, within the device's memory.
#pragma once

#include "compiler/footprint.hpp"
#include "compiler/memory_plan.hpp"

namespace cv::ocl4dnn_ext {

// Fuses the separable convolutions that are quicker so: by their tuning, or else by the cost model.
void fuseWhereQuicker(Schedule& schedule, const Target& target);

// The schedule's jobs, and the fused ones that could replace some of them.
std::vector<Job> jobsToTune(const Schedule& schedule, const Target& target);

// One for each job. In strict mode, throws a cv::Exception rather than leave one to the CPU.
std::vector<Choice> chooseKernels(const Schedule& schedule, Target& target, bool isStrict,
                                  SelfCheck check = SelfCheck::Run);

} // namespace cv::ocl4dnn_ext
