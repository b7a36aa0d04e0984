#include "passes.hpp"

#include <algorithm>
#include <map>

namespace cv::ocl4dnn_ext {
namespace {

bool liesInFloats(GraphEditor& editor, TensorId tensor) {
    if (editor.graph.tensors[tensor].type == ElementType::Float32 || editor.isOutput(tensor))
        return true;
    const Node* producer = editor.producerOf(tensor);
    return producer && (producer->as<Reshape>() || producer->as<StridedView>()) &&
           liesInFloats(editor, producer->inputs[0]);
}

void convertWhereWorthIt(GraphEditor& editor) {
    Graph& graph = editor.graph;
    std::map<TensorId, TensorId> conversions;
    for (size_t index = 0, count = graph.nodes.size(); index < count; ++index) {
        Node& node = graph.nodes[index];
        if (!node.definition().isWorthHalves(graph, node) || !liesInFloats(editor, node.inputs[0]))
            continue;
        std::vector<TensorId> inputs = node.inputs;
        const auto [conversion, isNew] = conversions.try_emplace(inputs[0]);
        if (isNew) {
            conversion->second = graph.addTensor({graph.shapeOf(inputs[0]), ElementType::Float16});
            editor.add({{Elementwise(), {inputs[0]}, {conversion->second}, node.layers}});
        }
        inputs[0] = conversion->second;
        editor.setInputs(node, std::move(inputs));
    }
}

} // namespace

void lowerToHalves(GraphEditor& editor) {
    Graph& graph = editor.graph;
    for (const Node& node : graph.nodes) {
        for (const TensorId output : node.outputs) {
            const auto needsIt = [&](const Node* reader) {
                const auto ownEnd = reader->inputs.begin() + reader->ownInputCount();
                return reader->definition().needsFullPrecision() &&
                       std::find(reader->inputs.begin(), ownEnd, output) != ownEnd;
            };
            const std::vector<Node*>& readers = editor.readersOf(output);
            ElementType& type = graph.tensors[output].type;
            if (type == ElementType::Float32 && !node.definition().needsFullPrecision() &&
                std::none_of(readers.begin(), readers.end(), needsIt))
                type = ElementType::Float16;
        }
    }
    convertWhereWorthIt(editor);
}

} // namespace cv::ocl4dnn_ext
