#pragma once

#include "source.hpp"

#include <opencv2/videoio.hpp>

namespace ssd_detect {

std::unique_ptr<Source> openVideo(const std::string& path);

//! Gives every frame of a recording that is already open.
std::unique_ptr<Source> playRecording(const std::string& name, std::unique_ptr<cv::VideoCapture> capture);

//! The capture's own figure, or a usual one where it has none that is plausible.
double frameRateOf(const cv::VideoCapture& capture);

} // namespace ssd_detect
