// What each operation means, computed plainly on the host. The self-check samples it, and a job for which no kernel
// works runs on it.
#pragma once

#include "host_arena.hpp"

namespace cv::ocl4dnn_ext {

// Gives the element at some coordinates of one of a task's outputs.
using ElementFunction = std::function<float(size_t output, const Shape& coordinates)>;

// The located `task`, and `arena` with its inputs, must outlive the result. Not for a HostLayer. For a
// Recurrence the arena must hold a kernel's outputs too: see followUnit().
ElementFunction referenceFor(const Task& task, const HostArena& arena);

// Writes all outputs of a located task. Returns false if a finite value was too large for a half.
bool runOnHost(const Task& task, HostArena& arena);

// The whole output of a DetectionOutput.
std::vector<float> detect(const DetectionOutput& detection, const float* offsets, const float* scores,
                          const float* priors);

} // namespace cv::ocl4dnn_ext
