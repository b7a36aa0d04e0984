#include "passes.hpp"

namespace cv::ocl4dnn_ext {
namespace {

bool canMerge(const Node& node) {
    const auto* convolution = node.as<Convolution>();
    return convolution && convolution->groups == 1 && node.inputs.size() == 1 && node.outputs.size() == 1 &&
           convolution->negativeSlopes.empty();
}

bool areSiblings(const Graph& graph, const Node& first, const Node& second) {
    const Convolution& a = *first.as<Convolution>();
    const Convolution& b = *second.as<Convolution>();
    const Shape& shapeA = graph.shapeOf(first.outputs[0]);
    const Shape& shapeB = graph.shapeOf(second.outputs[0]);
    return first.inputs == second.inputs && a.window == b.window && a.activation == b.activation &&
           shapeA[1] == shapeB[1] && shapeA[2] == shapeB[2];
}

template <typename Value>
void append(std::vector<Value>& values, const std::vector<Value>& more) {
    values.insert(values.end(), more.begin(), more.end());
}

void merge(Node& first, Node& second) {
    Convolution& merged = *first.as<Convolution>();
    std::vector<float> weights = merged.weights.values();
    append(weights, second.as<Convolution>()->weights.values());
    merged.weights = Weights(std::move(weights));
    append(merged.bias, second.as<Convolution>()->bias);
    append(first.outputs, second.outputs);
    append(first.layers, second.layers);
    second = Node{Reshape()};
}

} // namespace

void mergeSiblings(Graph& graph) {
    for (auto first = graph.nodes.begin(); first != graph.nodes.end(); ++first)
        for (auto second = first + 1; second != graph.nodes.end() && canMerge(*first); ++second)
            if (canMerge(*second) && areSiblings(graph, *first, *second))
                merge(*first, *second);
}

} // namespace cv::ocl4dnn_ext
