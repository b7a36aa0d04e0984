#pragma once

#include "arguments.hpp"

namespace cv::ocl4dnn_ext {

#include "layer_arguments.h"

static_assert(CELL_OBJECTNESS == objectnessInCell && CELL_FIRST_SCORE == firstScoreInCell);

} // namespace cv::ocl4dnn_ext
