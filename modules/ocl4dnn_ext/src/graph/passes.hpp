// The passes that need to know no particular operation. Each leaves a graph that tidy() must see next.
#pragma once

#include "graph.hpp"

namespace cv::ocl4dnn_ext {

// Element-wise nodes join each other, and then become the epilogue of a node that produces one of their inputs.
void fuseElementwise(GraphEditor& editor);

// Makes every FP32 tensor a half, unless it comes from outside the graph or an operation needs its precision.
void lowerToHalves(GraphEditor& editor);

} // namespace cv::ocl4dnn_ext
