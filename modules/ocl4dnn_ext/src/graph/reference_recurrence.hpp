// What a Recurrence means. Each step takes the hidden states before it from the located task's own output.
#pragma once

#include "host_arena.hpp"

namespace cv::ocl4dnn_ext {

// One unit's values at each time, in each of the task's outputs, given what a kernel has left there for the other
// units. To judge a step by the kernel's own previous one is cheap, and sound however chaotic the network is.
std::vector<std::vector<float>> followUnit(const Task& task, const HostArena& arena, int sample, int direction,
                                           int unit);

// As runOnHost().
bool runRecurrence(const Task& task, HostArena& arena);

} // namespace cv::ocl4dnn_ext
