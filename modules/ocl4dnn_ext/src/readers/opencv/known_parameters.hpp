#pragma once

#include <string>

namespace cv::ocl4dnn_ext {

// Whether we follow this parameter of a layer, or know that it has no effect in OpenCV. A later release may give any
// other a meaning, so the layer is then left to OpenCV.
bool isKnownParameter(const std::string& type, const std::string& name);

} // namespace cv::ocl4dnn_ext
