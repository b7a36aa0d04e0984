// Each program costs a GPU's compiler some tenths of a second at a cold start, so the engine gives up a little speed to
// need fewer of them.
#pragma once

#include <string>
#include <vector>

namespace cv::ocl4dnn_ext {

// One job's time on each program that can run it. Of equal times, the earlier is preferred.
using ProgramTimes = std::vector<std::pair<std::string, double>>;

// Finds few programs on which the jobs together take at most `slack` times their least time. Returns the place of each
// job's program in its list, or zero if that is empty.
std::vector<size_t> fewestPrograms(const std::vector<ProgramTimes>& jobs, double slack);

} // namespace cv::ocl4dnn_ext
