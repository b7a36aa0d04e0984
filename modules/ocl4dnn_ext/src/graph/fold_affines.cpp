#include "passes.hpp"

namespace cv::ocl4dnn_ext {
namespace {

struct Affine {
    std::vector<float> scales;
    std::vector<float> shifts;

    void follow(const Affine& earlier) {
        for (size_t channel = 0; channel < scales.size(); ++channel) {
            shifts[channel] += scales[channel] * earlier.shifts[channel];
            scales[channel] *= earlier.scales[channel];
        }
    }
};

// Recognises a node that scales and shifts each channel of its first input by constants.
std::optional<Affine> asAffine(const Graph& graph, const Node& node) {
    const auto* elementwise = node.as<Elementwise>();
    if (!elementwise || graph.shapeOf(node.inputs[0]) != graph.shapeOf(node.outputs[0]))
        return std::nullopt;
    const Shape& shape = graph.shapeOf(node.outputs[0]);
    const auto uniform = [&](float value) { return std::vector<float>(shape.back(), value); };
    const auto constant = [&](TensorId input) { return perChannelConstant(graph.tensors[input], shape); };

    Affine affine{uniform(elementwise->firstScale), uniform(0)};
    const auto then = [&](Affine next) {
        next.follow(affine);
        affine = std::move(next);
    };
    if (elementwise->combination != FIRST_ALONE) {
        std::vector<float> second = constant(node.inputs[1]);
        if (second.empty() || (elementwise->combination != SUM && elementwise->combination != PRODUCT))
            return std::nullopt;
        for (float& value : second)
            value *= elementwise->secondScale;
        then(elementwise->combination == SUM ? Affine{uniform(1), second} : Affine{second, uniform(0)});
    }
    if (elementwise->hasAddend) {
        const std::vector<float> addend = constant(node.inputs.back());
        if (addend.empty())
            return std::nullopt;
        then({uniform(1), addend});
    }
    if (elementwise->activation.kind == LINEAR)
        then({uniform(elementwise->activation.a), uniform(elementwise->activation.b)});
    else if (!elementwise->activation.isIdentity())
        return std::nullopt;
    return affine;
}

void foldIntoWeights(Convolution& convolution, const Affine& affine) {
    std::vector<float> weights = convolution.weights.values();
    const size_t depth = weights.size() / affine.scales.size();
    for (size_t column = 0; column < affine.scales.size(); ++column) {
        for (size_t i = column * depth; i < (column + 1) * depth; ++i)
            weights[i] *= affine.scales[column];
        convolution.bias[column] = convolution.bias[column] * affine.scales[column] + affine.shifts[column];
    }
    convolution.weights = Weights(std::move(weights));
}

void replaceWithAffine(Graph& graph, Node& node, const Affine& affine) {
    Shape shape(graph.shapeOf(node.inputs[0]).size(), 1);
    shape.back() = static_cast<int>(affine.scales.size());
    node.operation = Elementwise{PRODUCT, 1, 1, true};
    node.inputs = {node.inputs[0], graph.addTensor(shape, affine.scales), graph.addTensor(shape, affine.shifts)};
}

} // namespace

void foldAffines(Graph& graph) {
    for (Node& node : graph.nodes) {
        std::optional<Affine> affine = asAffine(graph, node);
        Node* producer = affine ? graph.fusibleProducerOf(node.inputs[0]) : nullptr;
        if (!producer)
            continue;
        if (auto* convolution = producer->as<Convolution>(); convolution && convolution->isLinear()) {
            foldIntoWeights(*convolution, *affine);
            Graph::absorb(*producer, node);
        } else if (const std::optional<Affine> earlier = asAffine(graph, *producer)) {
            affine->follow(*earlier);
            replaceWithAffine(graph, *producer, *affine);
            Graph::absorb(*producer, node);
        }
    }
}

} // namespace cv::ocl4dnn_ext
