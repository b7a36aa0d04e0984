// Lays every storage out in one arena, reusing memory whose contents are no longer needed.
//
//   [status word][outputs][constants][inputs, intermediates and scratch]
//
// The status word and the outputs are adjacent, so that one read fetches a frame's whole result. One write
// brings all constants.
#pragma once

#include "placement.hpp"

namespace cv::ocl4dnn_ext {

// Enough for the widest vector, and for a cache line on every device.
inline constexpr size_t arenaAlignment = 256;
// Kernels index the arena's halves with an int.
inline constexpr size_t largestArenaBytes = size_t{4} << 30;

struct MemoryPlan {
    std::vector<size_t> storageStarts;
    std::vector<size_t> scratchStarts; // by job
    size_t resultBytes = 0;
    size_t constantBytes = 0; // after the results
    size_t arenaBytes = 0;
};

// `scratchBytes` has an element for each job.
MemoryPlan planMemory(const Schedule& schedule, const std::vector<size_t>& scratchBytes);

} // namespace cv::ocl4dnn_ext
