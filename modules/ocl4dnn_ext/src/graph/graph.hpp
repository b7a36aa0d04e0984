#pragma once

#include "application.hpp"
#include "basic_operations.hpp"
#include "element_type.hpp"
#include "weights.hpp"

#include <deque>

namespace cv::ocl4dnn_ext {

using TensorId = int;

struct Tensor {
    Shape shape;
    ElementType type = ElementType::Float32;
    std::optional<Weights> constant; // only of FP32
    bool staysFloat = false;         // for floats that hold integers or coordinates, which a half would round
};

struct Node : Application<TensorId> {
    bool sharesLaunchWithPrevious = false;

    bool rearranges() const { return as<Reshape>() || as<StridedView>() || as<Concat>(); }
};

// Each tensor is written once, and nodes are in an order in which they can run. Inputs are FP32, and placement stores
// the outputs as FP32.
struct Graph {
    // References into these stay valid as they grow.
    std::deque<Tensor> tensors;
    std::deque<Node> nodes;
    std::vector<TensorId> inputs;
    std::vector<TensorId> outputs;

    TensorId addTensor(Tensor tensor);
    const Shape& shapeOf(TensorId tensor) const { return tensors[tensor].shape; }
};

// Knows who writes and who reads each tensor, for as long as the graph is changed only through it. Changes may leave
// dead nodes and nodes out of order, which tidy() then mends.
class GraphEditor {
public:
    explicit GraphEditor(Graph& edited);

    // Null for inputs and constants.
    Node* producerOf(TensorId tensor) { return linksOf(tensor).producer; }
    // Once for each time that they read it.
    const std::vector<Node*>& readersOf(TensorId tensor) { return linksOf(tensor).readers; }
    bool isOutput(TensorId tensor) { return linksOf(tensor).isOutput; }
    // Null unless just one node reads it, and it is no output.
    Node* soleReaderOf(TensorId tensor);
    // What it becomes through Reshapes that are its only readers.
    TensorId behindReshapes(TensorId tensor);
    // The producer, if it has no other output and just one node reads this one: only then may the two fuse.
    Node* fusibleProducerOf(TensorId tensor);

    Node& add(Node node);
    void setInputs(Node& node, std::vector<TensorId> inputs);
    void setOutputs(Node& node, std::vector<TensorId> outputs);
    // Input i of the expression is sides[i - 1]. Leaves out those that it does not read, and repeated ones.
    void setEpilogue(Node& node, const Expression& epilogue, const std::vector<TensorId>& sides);
    void remove(Node& node);

    // The same elements in the same order. Reshapes of one tensor to one shape are one tensor.
    TensorId reshaped(TensorId tensor, const Shape& shape, const std::vector<std::string>& layers = {});

    // The view's result in that shape. A constant gives a constant.
    TensorId viewed(TensorId tensor, const StridedView& view, const Shape& shape,
                    const std::vector<std::string>& layers);
    TensorId transposed(TensorId tensor, const Shape& order, const std::vector<std::string>& layers);
    // Whether the node only puts its input's axes in another order.
    bool transposes(const Node& node) const;

    Graph& graph;

private:
    struct Links {
        Node* producer = nullptr;
        std::vector<Node*> readers;
        bool isOutput = false;
    };

    Links& linksOf(TensorId tensor);
    void link(Node& node);

    std::deque<Links> links_;
};

// Those that the node does not stand for already.
void addLayers(Node& node, const std::vector<std::string>& layers);

// Drops the nodes that no output needs, and moves each of the others behind those that it reads from.
void tidy(Graph& graph);

} // namespace cv::ocl4dnn_ext
