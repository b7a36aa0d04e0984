#include "passes.hpp"

namespace cv::ocl4dnn_ext {
namespace {

bool isUnscaled(const Node& node, Combination combination) {
    const auto* elementwise = node.as<Elementwise>();
    return elementwise && elementwise->combination == combination && elementwise->firstScale == 1 &&
           elementwise->secondScale == 1 && !elementwise->hasAddend;
}

// The activations that lead from `input` to `gate` and serve nothing else, last first. Empty if there is no such chain.
std::vector<const Node*> chainBetween(Graph& graph, TensorId input, TensorId gate) {
    std::vector<const Node*> chain;
    for (TensorId tensor = gate; tensor != input; tensor = chain.back()->inputs[0]) {
        const Node* producer = graph.fusibleProducerOf(tensor);
        if (!producer || !isUnscaled(*producer, FIRST_ALONE))
            return {};
        chain.push_back(producer);
    }
    return chain;
}

std::optional<ActivationKind> gatedKind(const std::vector<const Node*>& chain) {
    const auto link = [&](size_t index) { return chain[index]->as<Elementwise>()->activation; };
    if (chain.size() == 1 && link(0).kind == SIGMOID)
        return SWISH;
    if (chain.size() == 1 && link(0).kind == HARD_SIGMOID && std::abs(link(0).a - 1.0F / 6) < 1e-6F &&
        link(0).b == 0.5F)
        return HARD_SWISH;
    if (chain.size() == 2 && link(0).kind == HYPERBOLIC_TANGENT && link(1).kind == SOFTPLUS)
        return MISH;
    return std::nullopt;
}

void joinGate(Graph& graph, Node& product) {
    for (const size_t side : {0, 1}) {
        const TensorId input = product.inputs[side];
        const std::vector<const Node*> chain = chainBetween(graph, input, product.inputs[1 - side]);
        const std::optional<ActivationKind> kind = gatedKind(chain);
        if (!kind || graph.shapeOf(input) != graph.shapeOf(product.outputs[0]))
            continue;
        product.operation = Elementwise{FIRST_ALONE, 1, 1, false, {*kind, 0, 0, 0}};
        product.inputs = {input};
        for (const Node* link : chain)
            product.layers.insert(product.layers.begin(), link->layers.begin(), link->layers.end());
        return;
    }
}

} // namespace

void joinGates(Graph& graph) {
    for (Node& node : graph.nodes)
        if (isUnscaled(node, PRODUCT) && node.as<Elementwise>()->activation.isIdentity())
            joinGate(graph, node);
}

} // namespace cv::ocl4dnn_ext
