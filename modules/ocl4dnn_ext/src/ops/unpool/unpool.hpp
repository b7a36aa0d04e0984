#pragma once

#include "ops/window/window.hpp"

namespace cv::ocl4dnn_ext {

// Puts values where a Pooling found its maxima, among zeros; the later window wins a place. Inputs: an image, and that
// Pooling's indices.
struct Unpool {
    Window window;
    int pooledWidth = 0; // of the Pooling's input

    static const Definition& definition();
};

// The kernel looks for a value only in the windows that cover it, so the indices must come from a Pooling.
Value unpooled(const Value& input, const Value& indices, const Shape& output, GraphBuilder& builder);

} // namespace cv::ocl4dnn_ext
