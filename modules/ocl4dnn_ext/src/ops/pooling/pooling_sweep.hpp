#pragma once

#include "pooling.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job pooling(Pooling::Kind kind, const Shape& input, const Window& window, bool countsPadding = false);
// A convolution with the maximum of each 2x2 pixels fused into it. A last row or column that has no partner is pooled
// alone, or else dropped.
Job pooled(const Job& job, bool keepsEdges);
// A maximum pooling, fused into a 1x1 convolution.
Job pooledFirst(const Shape& input, const Window& window, int columns);

} // namespace cv::ocl4dnn_ext::test
