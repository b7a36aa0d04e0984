#pragma once

#include "ops/window/window.hpp"

namespace cv::ocl4dnn_ext {

struct Pooling {
    // IndexOfMaximum gives y * width + x, as an Int32.
    enum Kind : std::uint8_t { Maximum, IndexOfMaximum, Sum, Average };

    Kind kind = Maximum;
    Window window;
    // An average divides by the part of its window that lies in the image or, if this is set, in the padded image.
    bool countsPadding = false;
    int paddingBottom = 0;
    int paddingRight = 0;

    static const Definition& definition();
};

} // namespace cv::ocl4dnn_ext
