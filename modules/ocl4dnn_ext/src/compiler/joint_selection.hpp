#pragma once

#include "selection.hpp"

namespace cv::ocl4dnn_ext {

// Each job was ranked alone. This puts first what the bundle holds, what joins a chain, and what needs no further
// program, and adds the outcome to the precedents.
void weighTogether(const std::vector<Job>& jobs, std::vector<Choice>& choices, const Target& target,
                   Precedents& precedents);

} // namespace cv::ocl4dnn_ext
