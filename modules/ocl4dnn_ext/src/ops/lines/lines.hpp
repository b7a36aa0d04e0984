// For the operations that work along lines of a dense tensor.
#pragma once

#include "graph/graph_builder.hpp"
#include "graph/host_arena.hpp"

namespace cv::ocl4dnn_ext {

// Neighbouring axes that a line runs through.
struct AxisRange {
    int first = 0;
    int last = 0;

    int lengthIn(const Shape& shape) const { return elementCount(shape, first, last + 1); }
    int strideIn(const Shape& shape) const { return elementCount(shape, last + 1, shape.size()); }
    Shape reducedShapeOf(Shape shape) const;
    bool operator==(const AxisRange& other) const { return first == other.first && last == other.last; }
};

// "axes 1..3"
std::string describe(const AxisRange& axes);

// A value in an order in which some of the model's axes are neighbours, and where those then lie.
std::pair<Value, AxisRange> withAxesJoined(const Value& value, const Shape& axes, GraphBuilder& builder);

// Makes a reference from one that turns a line of the task's input into that line of its output. It computes each line
// once.
using LineFunction = std::function<std::vector<double>(std::vector<double> line)>;
ElementFunction referenceByLines(const Task& task, const AxisRange& axes, const HostArena& arena, LineFunction compute);

// log(sum of exp(x)), without overflow.
double logSumExp(const std::vector<double>& line);

} // namespace cv::ocl4dnn_ext
