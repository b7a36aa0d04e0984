// Builds a graph from a model's tensors. Each keeps whatever axis order its producer left it in until a reader needs
// another, so images stay channels-last throughout and SSD's Permute costs nothing.
#pragma once

#include "graph.hpp"

#include <map>
#include <stdexcept>

namespace cv::ocl4dnn_ext {

// A tensor as the model sees it.
struct Value {
    TensorId tensor = -1;
    Shape shape;
    Shape order; // the graph's axis i is the model's axis order[i]

    int rank() const { return static_cast<int>(shape.size()); }
    int positionOf(int axis) const { return inverseOrder(order)[axis]; }
};

// Thrown for a form of a layer that the graph cannot express. The message completes "TYPE with ...".
class Unsupported : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

inline void unsupportedIf(bool condition, const std::string& form) {
    if (condition)
        throw Unsupported(form);
}

// [batch][...][channel]
Shape channelsLast(int rank);

// The nearest order to the value's own in which `axes` are neighbours.
Shape orderJoining(const Value& value, const Shape& axes);

class GraphBuilder {
public:
    GraphBuilder() = default;
    explicit GraphBuilder(Graph begun) : graph_(std::move(begun)) {}
    GraphBuilder(const GraphBuilder&) = delete;
    GraphBuilder& operator=(const GraphBuilder&) = delete;

    // New nodes stand for this layer.
    void setLayer(const std::string& name) {
        layers_ = {name};
        firstOfLayer_ = graph_.tensors.size();
    }
    // None of the tensors that this layer has added so far will become a half.
    void keepLayerInFloats();

    Value input(const Shape& shape);
    Value constant(const Shape& shape, Weights values);
    Value constant(const Shape& shape, std::vector<float> values) {
        return constant(shape, Weights(std::move(values)));
    }
    // In the model's order; empty unless the value is a constant.
    Weights constantOf(const Value& value);
    bool isConstant(const Value& value) const { return graph_.tensors[value.tensor].constant.has_value(); }
    // A constant in place of a value that is computed from constants alone; any other value stays. A large one is
    // computed only when it is read. `recipe` must say all that it depends on, apart from those constants.
    Value folded(const Value& value, const std::string& recipe);
    // Null for inputs and constants.
    const Node* producerOf(TensorId tensor) { return editor_.producerOf(tensor); }
    const Shape& shapeOf(TensorId tensor) const { return graph_.shapeOf(tensor); }

    const std::deque<Node>& nodes() const { return graph_.nodes; }
    // Its producer gets one more of the same shape, if it has none yet.
    TensorId secondOutputBeside(TensorId first);

    Value ordered(const Value& value, const Shape& order);
    Value plain(const Value& value) { return ordered(value, identityOrder(value.rank())); }
    // As ordered(), but in memory of its own, and never as a strided view.
    Value copied(const Value& value, const Shape& order);
    Value reshaped(const Value& value, const Shape& shape);
    // As reshaped(), but keeps the value's order, or at least its innermost axis, where it can. The result may have any
    // order.
    Value regrouped(const Value& value, const Shape& shape);
    // Reads the elements in the order in which they lie as a tensor of another shape and order.
    Value reinterpreted(const Value& value, const Shape& shape, const Shape& order);
    // With axes of size 1 in front.
    Value withRank(const Value& value, int rank);
    static Value transposed(const Value& value, const Shape& axes);

    // The inputs must have the orders that the operation needs.
    Value add(Operation operation, const std::vector<Value>& inputs, const Shape& shape, const Shape& order,
              ElementType type = ElementType::Float32);
    // For an operation whose tensors all lie in the model's order.
    std::vector<Value> addPlain(Operation operation, const std::vector<Value>& inputs,
                                const std::vector<Shape>& outputs);

    // The inputs have one rank and any orders, and broadcast along their axes of size 1. The result is FP32.
    Value elementwise(const Expression& expression, const std::vector<Value>& inputs);
    // Converts a value of another type.
    Value asFloats(const Value& value);
    // The same value, which will never become a half.
    Value inFloats(const Value& value) {
        graph_.tensors[value.tensor].staysFloat = true;
        return value;
    }
    // Repeats along the axes of size 1.
    Value broadcast(const Value& value, const Shape& shape);
    Value concatenated(const std::vector<Value>& parts, int axis);
    // Keeps `shape` elements, from `starts` in `steps`.
    Value sliced(const Value& value, const Shape& starts, const Shape& steps, const Shape& shape);

    Graph finish(const std::vector<Value>& outputs);

private:
    // The order to combine these in. With `mayFuse`, that of one whose kernel could combine them in its epilogue.
    // Otherwise, that of one which does not lie in the model's order.
    Shape commonOrder(const std::vector<Value>& values, bool mayFuse);
    bool isFresh(TensorId tensor);

    Graph graph_;
    GraphEditor editor_{graph_};
    std::vector<std::string> layers_;
    size_t firstOfLayer_ = 0; // among the tensors
    // Readers that want one order share one tensor, which lets sibling convolutions merge.
    std::map<std::pair<TensorId, Shape>, TensorId> transpositions_;
};

} // namespace cv::ocl4dnn_ext
