// A YOLO head: its decoding, and the suppression that may follow.
#pragma once

#include "graph/expression.hpp"
#include "graph/operation.hpp"

namespace cv::ocl4dnn_ext {

#include "region_cell.h"

// Decodes [image][y][x][anchor][cell]. Scores that are not above the threshold become zero.
struct Region {
    enum Kind : std::uint8_t { LogisticScores, SoftmaxScores, AlreadyActivated };

    Kind kind = LogisticScores;
    std::vector<float> anchors; // a width and a height each, as shares of the image
    float centerScale = 1;
    float leastObjectness = -infinity;
    float scoreThreshold = 0;

    static const Definition& definition();
};

// In [image][box][cell], zeroes the score of a box that overlaps a better one of its class. No score is negative.
struct RegionSuppression {
    float overlapThreshold = 0;

    static const Definition& definition();
};

} // namespace cv::ocl4dnn_ext
