#pragma once

#include "convolution.hpp"
#include "ops/product/product_sweep.hpp"
#include "ops/window/window_sweep.hpp"

namespace cv::ocl4dnn_ext::test {

// With seeded weights and a leaky ReLU, which hides no sum.
Job convolution(const Shape& input, int columns, const Window& window = {}, int groups = 1);
Job depthwise(const Shape& input, const Window& window);
// A depthwise convolution fused into a 1x1 one.
Job separable(const Shape& input, const Window& window, int columns);
// The first `columns` go to one image and the rest to another.
Job withTwoOutputs(Job job, int columns);

} // namespace cv::ocl4dnn_ext::test
