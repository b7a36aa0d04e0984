// Builds a graph from OpenCV's tensors. Each keeps whatever axis order its producer left it in until a reader needs
// another, so images stay channels-last throughout and SSD's Permute costs nothing.
#pragma once

#include "graph/graph.hpp"

#include <map>

namespace cv::ocl4dnn_ext {

// A tensor as OpenCV sees it.
struct Value {
    TensorId tensor = -1;
    Shape shape;
    Shape order; // the graph's axis i is OpenCV's axis order[i]

    int rank() const { return static_cast<int>(shape.size()); }
    int positionOf(int axis) const { return inverseOrder(order)[axis]; }
};

// [batch][...][channel]
Shape channelsLast(int rank);

// The order to combine these in: that of one which lies otherwise than OpenCV's, if any does.
Shape commonOrder(const std::vector<Value>& values);

class GraphBuilder {
public:
    // New nodes stand for this layer.
    void setLayer(const std::string& name) { layers_ = {name}; }

    Value input(const Shape& shape);
    Value constant(const Shape& shape, std::vector<float> values);
    // In OpenCV's order; empty unless the value is a constant.
    std::vector<float> constantOf(const Value& value);
    bool isConstant(const Value& value) const { return !graph_.tensors[value.tensor].constant.empty(); }
    // Null for inputs and constants. Valid until a node is added.
    const Node* producerOf(const Value& value) { return graph_.producerOf(value.tensor); }
    const Shape& shapeOf(TensorId tensor) const { return graph_.shapeOf(tensor); }

    Value ordered(const Value& value, const Shape& order);
    Value plain(const Value& value) { return ordered(value, identityOrder(value.rank())); }
    Value reshaped(const Value& value, const Shape& shape);
    // Reads the elements in the order in which they lie as a tensor of another shape and order.
    Value reinterpreted(const Value& value, const Shape& shape, const Shape& order);
    // With axes of size 1 in front.
    Value withRank(const Value& value, int rank);
    static Value transposed(const Value& value, const Shape& axes);

    // The inputs must have the orders that the operation needs.
    Value add(Operation operation, const std::vector<Value>& inputs, const Shape& shape, const Shape& order);
    // For an operation whose tensors all lie in OpenCV's order.
    std::vector<Value> addPlain(Operation operation, const std::vector<Value>& inputs,
                                const std::vector<Shape>& outputs);

    // These bring their inputs into one order themselves.
    Value elementwise(const Elementwise& operation, const std::vector<Value>& inputs);
    Value activated(const Value& value, const Activation& activation);
    Value resampled(const Value& value, int axis, std::vector<Resample::Tap> taps, float fill = 0);
    // Repeats along the axes of size 1.
    Value broadcast(const Value& value, const Shape& shape);
    // Keeps `shape` elements, from `starts` in `steps`.
    Value sliced(const Value& value, const Shape& starts, const Shape& steps, const Shape& shape);

    Graph finish(const std::vector<Value>& outputs);

private:
    Graph graph_;
    std::vector<std::string> layers_;
    // Readers that want one order share one tensor, which lets sibling convolutions merge.
    std::map<std::pair<TensorId, Shape>, TensorId> transpositions_;
};

} // namespace cv::ocl4dnn_ext
