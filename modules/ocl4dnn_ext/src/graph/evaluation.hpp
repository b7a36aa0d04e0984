// Expressions on the host.
#pragma once

#include "expression.hpp"

#include <array>

namespace cv::ocl4dnn_ext {

// A function ignores those that it does not take.
using Operands = std::array<float, 3>;

float evaluate(Function function, const Operands& operands);

} // namespace cv::ocl4dnn_ext
