// A gradient is one more graph. This pass adds it to a graph that no other pass has seen yet.
#pragma once

#include "graph/graph_builder.hpp"

#include <set>

namespace cv::ocl4dnn_ext::training {

// Every Value here is a tensor as it lies, with its axes in the graph's order.
class Gradients {
public:
    // `tensors` are those whose gradients are wanted. `owners` are outputs of convolutions or recurrences, for the
    // constant weights that those hold.
    Gradients(GraphBuilder& builder, std::set<TensorId> tensors, std::set<TensorId> owners = {});

    // Adds to the gradient of a tensor. This is how the loss's own is given.
    void add(TensorId tensor, const Value& gradient);
    // Takes them back through every node that the builder has so far. Throws Unsupported, with a whole sentence.
    void propagate();

    // Zeros if nothing depends on the tensor.
    Value of(TensorId tensor);
    // A convolution's are [column][y][x][channel in group], and a recurrence's [direction][unit * gate][unit].
    const Value& ofWeights(TensorId owner) const { return ofWeights_.at(owner); }

    // The rest is for the rules.
    GraphBuilder& builder() const { return builder_; }
    Value valueOf(TensorId tensor) const;
    bool needs(TensorId tensor) const { return needed_.count(tensor) != 0; }
    bool has(TensorId tensor) const { return sums_.count(tensor) != 0; }
    bool wantsWeightsOf(const Node& node) const { return owners_.count(node.outputs[0]) != 0; }
    void setOfWeights(const Node& node, const Value& gradient) { ofWeights_[node.outputs[0]] = gradient; }

private:
    GraphBuilder& builder_;
    std::set<TensorId> wanted_;
    std::set<TensorId> owners_;
    std::set<TensorId> needed_; // all that depend on those
    std::map<TensorId, Value> sums_;
    std::map<TensorId, Value> ofWeights_;
};

// As reduced() with SUM, but a long sum is split so that it fills a device.
Value summedOver(const Value& value, const Shape& axes, GraphBuilder& builder);

} // namespace cv::ocl4dnn_ext::training
