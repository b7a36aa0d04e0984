#include "passes.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {

void optimize(Graph& graph) {
    for (const auto pass : {foldPadding, foldAffines, joinGates, fuseEpilogues, mergeSiblings, batchConvolutions}) {
        removeDeadNodes(graph);
        pass(graph);
    }
}

void removeDeadNodes(Graph& graph) {
    std::vector<bool> needed(graph.tensors.size());
    for (const TensorId output : graph.outputs)
        needed[output] = true;
    std::vector<Node> alive;
    for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
        if (std::none_of(node->outputs.begin(), node->outputs.end(), [&](TensorId output) { return needed[output]; }))
            continue;
        for (const TensorId input : node->inputs)
            needed[input] = true;
        alive.push_back(std::move(*node));
    }
    graph.nodes.assign(std::make_move_iterator(alive.rbegin()), std::make_move_iterator(alive.rend()));
}

std::vector<float> perChannelConstant(const Tensor& tensor, const Shape& shape) {
    const auto channels = static_cast<size_t>(shape.back());
    if (tensor.constant.size() == 1) {
        std::vector<float> repeated(channels, tensor.constant[0]);
        return repeated;
    }
    if (tensor.constant.size() == channels && tensor.shape.back() == shape.back())
        return tensor.constant;
    return {};
}

} // namespace cv::ocl4dnn_ext
