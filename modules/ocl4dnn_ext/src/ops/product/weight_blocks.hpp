// The host side of weight_blocks.h.
#pragma once

#include "product.hpp"

namespace cv::ocl4dnn_ext {

inline constexpr int longestBlockStep = 32;   // channels
inline constexpr int weightBlockColumns = 32; // a whole cache line

inline Packing blockPacking() {
    Packing packing = panelPacking({1, weightBlockColumns});
    packing.name = "blocks";
    packing.words = [words = packing.words](const Product& product) {
        return words(product) + longestBlockStep * weightBlockColumns;
    };
    return packing;
}

} // namespace cv::ocl4dnn_ext
