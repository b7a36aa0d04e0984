#pragma once

#include "commands.hpp"
#include "support/opencv_version.hpp"

#include <opencv2/dnn.hpp>

namespace tool {

// The image in `file`, resized to `shape` and repeated over its batch.
cv::Mat readFrame(const std::string& file, const support::Shape& shape, const FrameArguments& arguments);

} // namespace tool
