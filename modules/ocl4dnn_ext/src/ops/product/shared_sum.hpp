// A product with few rows and a long sum has too few large tiles to fill a GPU, and small tiles read the same data many
// times over. So several work-groups each take a share of a large tile's sum, and a second launch adds the shares up.
#pragma once

#include "product.hpp"

namespace cv::ocl4dnn_ext {

// The family is named "shared_" and the kernel's name. It adds the tunable SHARES, one of `shareCounts`, for the
// longest of the job's sums.
Family sharedSumFamily(const ProductKernel& kernel, Products (*productsOf)(const Job&), const Shape& shareCounts);

} // namespace cv::ocl4dnn_ext
