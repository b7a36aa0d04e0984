// Refuses what a device cannot hold, before anything is built or allocated for it.
#pragma once

#include "placement.hpp"
#include "selection.hpp"

namespace cv::ocl4dnn_ext {

// Throws a cv::Exception if the tensors alone are too large.
void requireRoomFor(const Schedule& schedule, const Target& target);

// Strikes configurations out until the jobs' first ones fit together. Throws a cv::Exception if none do.
void fitToDevice(const Schedule& schedule, std::vector<Choice>& choices, const Target& target);

} // namespace cv::ocl4dnn_ext
