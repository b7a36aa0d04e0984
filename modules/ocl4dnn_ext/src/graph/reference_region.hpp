// The host's reference for a YOLO head.
#pragma once

#include "operations.hpp"

namespace cv::ocl4dnn_ext {

// One class's score in a cell of `length` values, ahead of the threshold.
float scoreIn(const Region& region, const float* cell, int length, int position);

// `cell` is the one of the input that holds the element at `at`.
float decodedElement(const Region& region, const float* cell, const Shape& shape, const Shape& at);

std::vector<float> suppressed(const RegionSuppression& suppression, const float* cells, const Shape& shape);

} // namespace cv::ocl4dnn_ext
