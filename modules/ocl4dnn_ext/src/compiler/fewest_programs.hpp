// Each program costs a GPU's compiler some tenths of a second at a cold start, so the engine gives up a little speed to
// need fewer of them.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

namespace cv::ocl4dnn_ext {

// One job's time on each program that can run it; there is at least one.
using ProgramTimes = std::map<std::string, double>;

// Few programs on which the jobs together take at most `slack` times their least time.
std::set<std::string> fewestPrograms(const std::vector<ProgramTimes>& jobs, double slack);

} // namespace cv::ocl4dnn_ext
