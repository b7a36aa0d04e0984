#pragma once

#include "detection.hpp"

#include <opencv2/core/mat.hpp>

#include <vector>

namespace ssd_detect {

void drawDetections(cv::Mat& image, const std::vector<Detection>& detections);

} // namespace ssd_detect
