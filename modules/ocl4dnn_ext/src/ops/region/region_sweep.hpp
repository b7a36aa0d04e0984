#pragma once

#include "region.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job region(Region::Kind kind);

} // namespace cv::ocl4dnn_ext::test
