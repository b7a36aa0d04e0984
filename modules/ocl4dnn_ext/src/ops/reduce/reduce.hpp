#pragma once

#include "ops/lines/lines.hpp"

namespace cv::ocl4dnn_ext {

#include "reductions.h"

// Reduces some axes to size 1. Indices are Int32.
struct Reduce {
    Reduction reduction = SUM;
    AxisRange axes;

    bool givesIndices() const { return reduction == INDEX_OF_MAXIMUM || reduction == INDEX_OF_MINIMUM; }

    static const Definition& definition();
};

// Over those of the model's axes.
Value reduced(const Value& input, const Shape& axes, Reduction reduction, GraphBuilder& builder);

// For a node that is a mean and no more: a Reduce, or a pooling of whole images.
std::optional<AxisRange> axesOfMean(const Graph& graph, const Node& node);

// Finds the sums of squares, of magnitudes and of exponentials that a model spells out, so that no term is stored.
void recogniseReductions(GraphEditor& editor);

} // namespace cv::ocl4dnn_ext
