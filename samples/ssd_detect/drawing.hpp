#pragma once

#include "detection.hpp"

#include <opencv2/core/mat.hpp>

#include <vector>

namespace ssd_detect {

void drawDetections(cv::Mat& image, const std::vector<Detection>& detections);

//! A picture to look at when there is no camera and no file.
cv::Mat drawExampleScene();

} // namespace ssd_detect
