#pragma once

#include "tuning/sweep.hpp"
#include "unpool.hpp"

namespace cv::ocl4dnn_ext::test {

Job unpooling();

} // namespace cv::ocl4dnn_ext::test
