#pragma once

#include "support/comparison.hpp"

#include <opencv2/ocl4dnn_ext.hpp>

namespace tool {

std::string nameOf(cv::ocl4dnn_ext::Precision precision);

support::Accuracy accuracyOf(const cv::ocl4dnn_ext::Report& report);

// The device, the driver and the precision.
std::string headingOf(const cv::ocl4dnn_ext::Report& report);

double totalMicroseconds(const cv::ocl4dnn_ext::Report& report);

// One line for each reason, with the steps that it concerns. Returns how many there are.
size_t printFallbacks(const cv::ocl4dnn_ext::Report& report);

} // namespace tool
