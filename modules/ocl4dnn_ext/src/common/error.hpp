#pragma once

#include <string>

namespace cv::ocl4dnn_ext {

// Throws a cv::Exception. The message names the cause and, where there is one, the remedy.
[[noreturn]] void fail(const std::string& message);

void logWarning(const std::string& message);
// For what every new input size would say again.
void logWarningOnce(const std::string& message);

} // namespace cv::ocl4dnn_ext
