#pragma once

#include "ops/lines/lines.hpp"

namespace cv::ocl4dnn_ext {

// Each element becomes the sum of its line up to that element.
struct CumulativeSum {
    int axis = 0;
    bool isExclusive = false; // leaves out the element itself
    bool isReversed = false;  // sums from the line's end

    static const Definition& definition();
};

// The attributes name an axis of the model's.
Value summedCumulatively(const Value& input, CumulativeSum sum, GraphBuilder& builder);

} // namespace cv::ocl4dnn_ext
