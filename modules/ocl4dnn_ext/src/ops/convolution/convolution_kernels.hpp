#pragma once

#include "convolution.hpp"
#include "ops/product/product_epilogue.hpp"

namespace cv::ocl4dnn_ext {

Products productsOfConvolution(const Job& job);

Family depthwiseFamily();
// Leaves its products to `kernel`, whose tunables it shares and after which it is named.
Family winogradFamily(const ProductKernel& kernel);

} // namespace cv::ocl4dnn_ext
