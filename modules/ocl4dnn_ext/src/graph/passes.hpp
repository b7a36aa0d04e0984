// The passes that need to know no particular operation. Each leaves a graph that tidy() must see next.
#pragma once

#include "graph.hpp"

#include <set>

namespace cv::ocl4dnn_ext {

// A node's epilogue and side inputs, were it to do an Elementwise's work on the tensor `through` too.
struct Continuation {
    Expression epilogue;
    std::vector<TensorId> sides;

    bool fits() const { return epilogue.fitsInAKernel(); }
};
Continuation continuedBy(const Node& producer, const Node& consumer, TensorId through);

// Element-wise nodes join each other, and then become the epilogue of a node that produces one of their inputs.
void fuseElementwise(GraphEditor& editor);

// A few steps of arithmetic that only other element-wise nodes read are repeated in each of those.
void repeatCheapSteps(GraphEditor& editor);

// Where a Concat's parts are all the slices of one tensor, that tensor becomes the part, and can be computed in place.
void rejoinSlices(GraphEditor& editor);

// An element-wise node behind a Concat becomes the epilogue of every part's producer.
void fuseIntoParts(GraphEditor& editor);

// Also true of a view of floats whose own type is a half's, which only a copy of it would take.
bool liesInFloats(GraphEditor& editor, TensorId tensor);

// Makes every FP32 tensor a half, unless it comes from outside the graph or an operation needs its precision.
void lowerToHalves(GraphEditor& editor);

// Once fusion has shown which tensors are stored, turns some back into FP32: statistics, squares, exponentials,
// logarithms, quotients, what feeds them, and those `named`. A tensor has the name of the last layer that computes it.
// Returns the names of those that still hold halves.
std::vector<std::string> keepInFloats(GraphEditor& editor, const std::set<std::string>& named);

} // namespace cv::ocl4dnn_ext
