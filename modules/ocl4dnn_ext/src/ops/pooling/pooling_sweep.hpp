#pragma once

#include "pooling.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job pooling(Pooling::Kind kind, const Shape& input, const Window& window, bool countsPadding = false);

} // namespace cv::ocl4dnn_ext::test
