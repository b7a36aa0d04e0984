// Passes that spare a Concat its copies.
#include "passes.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

// The view, if `part` is all of some tensor but for a range along that axis.
const Node* sliceBehind(GraphEditor& editor, TensorId part, int axis) {
    const Node* node = editor.producerOf(part);
    const auto* view = node ? node->as<StridedView>() : nullptr;
    if (!view || view->order != identityOrder(view->order.size()) || view->steps != Shape(view->order.size(), 1))
        return nullptr;
    Shape whole = editor.graph.shapeOf(node->inputs[0]);
    whole[axis] = editor.graph.shapeOf(part)[axis];
    return whole == editor.graph.shapeOf(part) ? node : nullptr;
}

// Where the parts end that together, from `first` on, are a whole tensor. That is `first` if there is none.
size_t endOfWhole(GraphEditor& editor, const Node& concat, size_t first) {
    const int axis = concat.as<Concat>()->axis;
    const Node* head = sliceBehind(editor, concat.inputs[first], axis);
    int covered = 0;
    for (size_t part = first; head && part < concat.inputs.size(); ++part) {
        const Node* slice = sliceBehind(editor, concat.inputs[part], axis);
        if (!slice || slice->inputs != head->inputs || slice->as<StridedView>()->starts[axis] != covered)
            break;
        covered += editor.graph.shapeOf(concat.inputs[part])[axis];
        if (covered == editor.graph.shapeOf(head->inputs[0])[axis])
            return part + 1;
    }
    return first;
}

void moveIntoParts(GraphEditor& editor, Node& concat) {
    Graph& graph = editor.graph;
    const TensorId whole = concat.outputs[0];
    Node* next = editor.soleReaderOf(whole);
    if (!next || !next->as<Elementwise>() || graph.shapeOf(next->outputs[0]) != graph.shapeOf(whole))
        return;
    const int axis = concat.as<Concat>()->axis;
    // Each part gets its own range of a constant that varies along the axis, such as a BatchNorm's scales.
    const auto isDivided = [&](TensorId side) { return graph.shapeOf(side)[axis] > 1; };
    const auto shapeFor = [&](TensorId side, TensorId part) {
        Shape shape = graph.shapeOf(side);
        shape[axis] = std::min(shape[axis], graph.shapeOf(part)[axis]);
        return shape;
    };
    const auto canTake = [&](TensorId part) {
        const Node* producer = editor.fusibleProducerOf(part);
        const auto isTaken = [&](TensorId side) {
            return side == whole || ((!isDivided(side) || graph.tensors[side].constant) &&
                                     producer->definition().takesSideInput(shapeFor(side, part), graph.shapeOf(part)));
        };
        return producer && editor.readersOf(part).size() == 1 && producer->definition().takesEpilogue() &&
               std::all_of(next->inputs.begin(), next->inputs.end(), isTaken) &&
               continuedBy(*producer, *next, whole).fits();
    };
    if (!std::all_of(concat.inputs.begin(), concat.inputs.end(), canTake))
        return;
    const size_t rank = graph.shapeOf(whole).size();
    StridedView range{identityOrder(rank), Shape(rank, 0), Shape(rank, 1)};
    for (const TensorId part : concat.inputs) {
        Node own = *next;
        for (TensorId& side : own.inputs)
            if (side != whole && isDivided(side))
                side = editor.viewed(side, range, shapeFor(side, part), own.layers);
        range.starts[axis] += graph.shapeOf(part)[axis];
        Node& producer = *editor.producerOf(part);
        const Continuation both = continuedBy(producer, own, whole);
        editor.setEpilogue(producer, both.epilogue, both.sides);
        graph.tensors[part].type = graph.tensors[next->outputs[0]].type;
    }
    addLayers(*editor.producerOf(concat.inputs.back()), next->layers);
    editor.setOutputs(concat, next->outputs);
    editor.remove(*next);
}

} // namespace

void rejoinSlices(GraphEditor& editor) {
    for (Node& node : editor.graph.nodes) {
        if (!node.as<Concat>())
            continue;
        std::vector<TensorId> parts;
        for (size_t first = 0; first < node.inputs.size();) {
            const size_t end = endOfWhole(editor, node, first);
            parts.push_back(end > first ? editor.producerOf(node.inputs[first])->inputs[0] : node.inputs[first]);
            first = std::max(end, first + 1);
        }
        if (parts != node.inputs)
            editor.setInputs(node, std::move(parts));
    }
}

void fuseIntoParts(GraphEditor& editor) {
    for (Node& node : editor.graph.nodes)
        if (node.as<Concat>())
            moveIntoParts(editor, node);
}

} // namespace cv::ocl4dnn_ext
