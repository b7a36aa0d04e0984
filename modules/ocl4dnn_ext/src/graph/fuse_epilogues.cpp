#include "passes.hpp"

namespace cv::ocl4dnn_ext {
namespace {

Convolution* convolutionIn(Node* node) {
    return node ? node->as<Convolution>() : nullptr;
}

void fuseActivation(Graph& graph, Node& node, const Activation& activation) {
    Node* producer = graph.fusibleProducerOf(node.inputs[0]);
    Activation* slot = nullptr;
    if (Convolution* convolution = convolutionIn(producer))
        slot = convolution->residual == Residual::AfterActivation ? nullptr : &convolution->activation;
    else if (producer && producer->as<Elementwise>())
        slot = &producer->as<Elementwise>()->activation;
    if (slot && slot->isIdentity()) {
        *slot = activation;
        Graph::absorb(*producer, node);
    }
}

void fuseNegativeSlopes(Graph& graph, Node& node) {
    Node* producer = graph.fusibleProducerOf(node.inputs[0]);
    Convolution* convolution = convolutionIn(producer);
    if (!convolution || !convolution->activation.isIdentity() || !convolution->negativeSlopes.empty() ||
        convolution->residual == Residual::AfterActivation)
        return;
    convolution->negativeSlopes = perChannelConstant(graph.tensors[node.inputs[1]], graph.shapeOf(node.inputs[0]));
    if (!convolution->negativeSlopes.empty())
        Graph::absorb(*producer, node);
}

void fuseResidual(Graph& graph, Node& node) {
    if (graph.shapeOf(node.inputs[0]) != graph.shapeOf(node.inputs[1]))
        return;
    for (const size_t side : {1, 0}) {
        Node* producer = graph.fusibleProducerOf(node.inputs[side]);
        Convolution* convolution = convolutionIn(producer);
        if (!convolution || convolution->residual != Residual::None)
            continue;
        convolution->residual = convolution->isLinear() ? Residual::BeforeActivation : Residual::AfterActivation;
        producer->inputs.push_back(node.inputs[1 - side]);
        Graph::absorb(*producer, node);
        // The residual may be computed after the convolution's old place.
        std::swap(*producer, node);
        return;
    }
}

} // namespace

void fuseEpilogues(Graph& graph) {
    for (Node& node : graph.nodes) {
        if (!node.as<Elementwise>())
            continue;
        const Elementwise elementwise = *node.as<Elementwise>();
        if (elementwise.hasAddend || elementwise.firstScale != 1 || elementwise.secondScale != 1 ||
            graph.shapeOf(node.inputs[0]) != graph.shapeOf(node.outputs[0]))
            continue;
        if (elementwise.combination == FIRST_ALONE)
            fuseActivation(graph, node, elementwise.activation);
        else if (elementwise.combination == NEGATIVE_SLOPE && elementwise.activation.isIdentity())
            fuseNegativeSlopes(graph, node);
        else if (elementwise.combination == SUM && elementwise.activation.isIdentity())
            fuseResidual(graph, node);
    }
}

} // namespace cv::ocl4dnn_ext
