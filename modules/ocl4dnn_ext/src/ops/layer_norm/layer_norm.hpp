#pragma once

#include "ops/lines/lines.hpp"

namespace cv::ocl4dnn_ext {

// (x - mean) / sqrt(variance + epsilon). A scale and a bias are its epilogue, so this also serves instance and group
// normalization.
struct LayerNorm {
    AxisRange axes;
    float epsilon = 0;

    static const Definition& definition();
};

// Over those of the model's axes.
Value standardized(const Value& input, const Shape& axes, float epsilon, GraphBuilder& builder);

// Finds a LayerNorm that a model spells out as two means and element-wise steps.
void recogniseLayerNorms(GraphEditor& editor);

} // namespace cv::ocl4dnn_ext
