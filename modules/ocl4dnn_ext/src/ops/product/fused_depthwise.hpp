#pragma once

#include "ops/window/window.hpp"

namespace cv::ocl4dnn_ext {

// A depthwise convolution that a product's input passes through as it is loaded. The product's own window is then 1x1.
struct FusedDepthwise {
    Window window;
    Weights weights; // [channel][tap]
    std::vector<float> bias;
    Rectifier activation;
    // A maximum pooling instead, with only a window. That is not dilated, and always reaches into the image.
    bool takesMaximum = false;
};

} // namespace cv::ocl4dnn_ext
