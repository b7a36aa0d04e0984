#pragma once

#include "matrix_product.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job product(int rows, int depth, int columns);

} // namespace cv::ocl4dnn_ext::test
