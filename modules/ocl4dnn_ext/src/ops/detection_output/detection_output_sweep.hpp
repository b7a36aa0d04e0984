#pragma once

#include "detection_output.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job detection(int images, int priors, int classes, const std::function<void(DetectionOutput&)>& change = {});

} // namespace cv::ocl4dnn_ext::test
