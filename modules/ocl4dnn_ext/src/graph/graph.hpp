#pragma once

#include "operations.hpp"

namespace cv::ocl4dnn_ext {

using TensorId = int;

struct Tensor {
    Shape shape;
    std::vector<float> constant; // empty unless the value is known ahead
};

struct Node {
    Operation operation;
    std::vector<TensorId> inputs;
    std::vector<TensorId> outputs;
    std::vector<std::string> layers; // the Net's layers that this node stands for
    bool sharesLaunchWithPrevious = false;

    template <typename Kind>
    Kind* as() {
        return std::get_if<Kind>(&operation);
    }
    template <typename Kind>
    const Kind* as() const {
        return std::get_if<Kind>(&operation);
    }
    bool onlyRearranges() const { return as<StridedView>() || as<Reshape>() || as<Concat>(); }
};

// Each tensor is written once, and nodes are in an order in which they can run.
struct Graph {
    std::vector<Tensor> tensors;
    std::vector<Node> nodes;
    std::vector<TensorId> inputs;
    std::vector<TensorId> outputs;

    TensorId addTensor(Shape shape, std::vector<float> constant = {});
    const Shape& shapeOf(TensorId tensor) const { return tensors[tensor].shape; }

    // Null for inputs and constants.
    Node* producerOf(TensorId tensor);
    // The producer, if just one node reads the tensor, once, and the user does not: only then may the two fuse.
    Node* fusibleProducerOf(TensorId tensor);
    // The producer takes over the consumer's output and layers. removeDeadNodes() then drops the consumer.
    static void absorb(Node& producer, Node& consumer);
};

// One output channel for each input channel, computed from that channel alone.
bool isDepthwise(const Convolution& convolution, const Shape& input);

} // namespace cv::ocl4dnn_ext
