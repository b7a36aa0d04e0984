#include "convolution.hpp"
#include "convolution_passes.hpp"
#include "ops/resample/resample.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

// How many zeros come before the input, if all that `resample` does is to surround it with zeros.
std::optional<int> leadingZeros(const Resample& resample, int inputSize) {
    const std::vector<Resample::Tap>& taps = resample.taps;
    const auto start = std::find_if(taps.begin(), taps.end(), [](const Resample::Tap& tap) { return tap.first >= 0; });
    const int before = static_cast<int>(start - taps.begin());
    if (resample.fill != 0 || before + inputSize > static_cast<int>(taps.size()))
        return std::nullopt;
    for (int position = 0; position < taps.end() - start; ++position)
        if (start[position].first != (position < inputSize ? position : -1) || start[position].weight != 0)
            return std::nullopt;
    return before;
}

bool foldOneAxis(GraphEditor& editor, Node& node, Convolution& convolution) {
    const Node* producer = editor.producerOf(node.inputs[0]);
    const auto* resample = producer ? producer->as<Resample>() : nullptr;
    if (!resample || !producer->epilogue.isIdentity() || (resample->axis != 1 && resample->axis != 2))
        return false;
    const std::optional<int> zeros = leadingZeros(*resample, editor.graph.shapeOf(producer->inputs[0])[resample->axis]);
    if (!zeros)
        return false;
    (resample->axis == 1 ? convolution.window.y : convolution.window.x).padding += *zeros;
    std::vector<TensorId> inputs = node.inputs;
    inputs[0] = producer->inputs[0];
    editor.setInputs(node, std::move(inputs));
    node.layers.insert(node.layers.end(), producer->layers.begin(), producer->layers.end());
    return true;
}

} // namespace

void foldPadding(GraphEditor& editor) {
    for (Node& node : editor.graph.nodes)
        if (auto* convolution = node.as<Convolution>())
            while (foldOneAxis(editor, node, *convolution))
                continue;
}

} // namespace cv::ocl4dnn_ext
