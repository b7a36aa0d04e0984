#pragma once

#include "reduce.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job reduction(const Reduce& reduce, const Shape& input);

} // namespace cv::ocl4dnn_ext::test
