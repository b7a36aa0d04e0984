#include "passes.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace cv::ocl4dnn_ext {
namespace {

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

bool liesInFloats(GraphEditor& editor, TensorId tensor) {
    if (editor.graph.tensors[tensor].type == ElementType::Float32 || editor.isOutput(tensor))
        return true;
    const Node* producer = editor.producerOf(tensor);
    return producer && (producer->as<Reshape>() || producer->as<StridedView>()) &&
           liesInFloats(editor, producer->inputs[0]);
}

void lowerToHalves(GraphEditor& editor) {
    Graph& graph = editor.graph;
    // A half holds integers only up to 2048, so indices stay floats while they are moved or computed with.
    std::set<TensorId> indices;
    const auto holdsIndices = [&](TensorId tensor) {
        return graph.tensors[tensor].type == ElementType::Int32 || graph.tensors[tensor].staysFloat ||
               indices.count(tensor) != 0;
    };
    const auto needsFloats = [](const Node* node) { return node->definition().needsFullPrecision(); };
    for (const Node& node : graph.nodes) {
        const bool passesValuesOn = node.as<Elementwise>() || node.rearranges();
        if (passesValuesOn && std::any_of(node.inputs.begin(), node.inputs.end(), holdsIndices)) {
            indices.insert(node.outputs.begin(), node.outputs.end());
            continue;
        }
        for (const TensorId output : node.outputs) {
            const std::vector<Node*>& readers = editor.readersOf(output);
            ElementType& type = graph.tensors[output].type;
            if (type == ElementType::Float32 && !graph.tensors[output].staysFloat && !needsFloats(&node) &&
                std::none_of(readers.begin(), readers.end(), needsFloats))
                type = ElementType::Float16;
        }
    }
    convertWhereWorthIt(editor);
}

} // namespace cv::ocl4dnn_ext
