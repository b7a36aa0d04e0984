#include "graph.hpp"

#include <algorithm>
#include <numeric>
#include <queue>

namespace cv::ocl4dnn_ext {
namespace {

bool movesElements(const Shape& shape, const Shape& axes) {
    int previous = -1;
    for (const int axis : axes) {
        if (shape[axis] == 1)
            continue;
        if (axis < previous)
            return true;
        previous = axis;
    }
    return false;
}

Weights viewOfConstant(const Tensor& tensor, const StridedView& view, const Shape& shape) {
    Shape strides = permuted(denseStrides(tensor.shape), view.order);
    const int start = std::inner_product(strides.begin(), strides.end(), view.starts.begin(), 0);
    std::transform(strides.begin(), strides.end(), view.steps.begin(), strides.begin(), std::multiplies<>());
    const Weights& original = *tensor.constant;
    const auto count = static_cast<size_t>(elementCount(shape));
    const std::string recipe =
        "view " + toText(shape) + "/" + toText(strides) + (start > 0 ? "+" + std::to_string(start) : "");
    return original.derived(recipe, count, [=] {
        const Floats from = original.values();
        std::vector<float> values(count);
        for (size_t index = 0; index < count; ++index) {
            std::int64_t source = start;
            size_t rest = index;
            for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
                source += static_cast<std::int64_t>(rest % shape[axis]) * strides[axis];
            values[index] = from[source];
        }
        return values;
    });
}

} // namespace

TensorId Graph::addTensor(Tensor tensor) {
    tensors.push_back(std::move(tensor));
    return static_cast<TensorId>(tensors.size()) - 1;
}

GraphEditor::GraphEditor(Graph& edited) : graph(edited) {
    for (Node& node : graph.nodes)
        link(node);
    for (const TensorId output : graph.outputs)
        linksOf(output).isOutput = true;
}

GraphEditor::Links& GraphEditor::linksOf(TensorId tensor) {
    links_.resize(graph.tensors.size());
    return links_[tensor];
}

void GraphEditor::link(Node& node) {
    for (const TensorId input : node.inputs)
        linksOf(input).readers.push_back(&node);
    for (const TensorId output : node.outputs)
        linksOf(output).producer = &node;
}

Node* GraphEditor::soleReaderOf(TensorId tensor) {
    const Links& links = linksOf(tensor);
    const auto isFirst = [&](const Node* reader) { return reader == links.readers.front(); };
    const bool hasOne = !links.readers.empty() && std::all_of(links.readers.begin(), links.readers.end(), isFirst);
    return hasOne && !links.isOutput ? links.readers.front() : nullptr;
}

TensorId GraphEditor::behindReshapes(TensorId tensor) {
    const Node* reader = soleReaderOf(tensor);
    return reader && reader->as<Reshape>() ? behindReshapes(reader->outputs[0]) : tensor;
}

Node* GraphEditor::fusibleProducerOf(TensorId tensor) {
    Node* producer = producerOf(tensor);
    return soleReaderOf(tensor) && producer && producer->outputs.size() == 1 ? producer : nullptr;
}

Node& GraphEditor::add(Node node) {
    link(graph.nodes.emplace_back(std::move(node)));
    return graph.nodes.back();
}

void GraphEditor::setInputs(Node& node, std::vector<TensorId> inputs) {
    for (const TensorId input : node.inputs) {
        std::vector<Node*>& readers = linksOf(input).readers;
        readers.erase(std::find(readers.begin(), readers.end(), &node));
    }
    node.inputs = std::move(inputs);
    for (const TensorId input : node.inputs)
        linksOf(input).readers.push_back(&node);
}

void GraphEditor::setOutputs(Node& node, std::vector<TensorId> outputs) {
    for (const TensorId output : node.outputs)
        if (linksOf(output).producer == &node)
            linksOf(output).producer = nullptr;
    node.outputs = std::move(outputs);
    for (const TensorId output : node.outputs)
        linksOf(output).producer = &node;
}

void GraphEditor::setEpilogue(Node& node, const Expression& epilogue, const std::vector<TensorId>& sides) {
    std::vector<TensorId> inputs(node.inputs.begin(), node.inputs.begin() + node.ownInputCount());
    // An Elementwise's result is its input, so a side input may repeat that too.
    std::vector<TensorId> read{node.as<Elementwise>() ? inputs[0] : -1};
    std::vector<Expression> renumbered{Expression()};
    for (const TensorId side : sides) {
        const auto place = static_cast<int>(std::find(read.begin(), read.end(), side) - read.begin());
        const bool isUsed = epilogue.usesOf({Expression::Term::Input, static_cast<int>(renumbered.size())}) > 0;
        if (isUsed && place == static_cast<int>(read.size()))
            read.push_back(side);
        renumbered.push_back(Expression::input(place));
    }
    inputs.insert(inputs.end(), read.begin() + 1, read.end());
    node.epilogue = epilogue.of(renumbered);
    setInputs(node, std::move(inputs));
}

void GraphEditor::remove(Node& node) {
    setInputs(node, {});
    setOutputs(node, {});
    node = {{Reshape()}};
}

TensorId GraphEditor::reshaped(TensorId tensor, const Shape& shape, const std::vector<std::string>& layers) {
    if (graph.shapeOf(tensor) == shape)
        return tensor;
    if (const Node* producer = producerOf(tensor); producer && producer->as<Reshape>())
        return reshaped(producer->inputs[0], shape, layers);
    for (const Node* reader : readersOf(tensor))
        if (reader->as<Reshape>() && graph.shapeOf(reader->outputs[0]) == shape)
            return reader->outputs[0];
    const Tensor& source = graph.tensors[tensor];
    const TensorId result = graph.addTensor({shape, source.type, source.constant, source.staysFloat});
    if (!source.constant)
        add({{Reshape(), {tensor}, {result}, layers}});
    return result;
}

TensorId GraphEditor::viewed(TensorId tensor, const StridedView& view, const Shape& shape,
                             const std::vector<std::string>& layers) {
    const Tensor& source = graph.tensors[tensor];
    if (source.constant)
        return graph.addTensor({shape, source.type, viewOfConstant(source, view, shape)});
    const TensorId result = graph.addTensor({shape, source.type});
    add({{view, {tensor}, {result}, layers}});
    return result;
}

TensorId GraphEditor::transposed(TensorId tensor, const Shape& order, const std::vector<std::string>& layers) {
    const Shape shape = permuted(graph.shapeOf(tensor), order);
    if (!movesElements(graph.shapeOf(tensor), order))
        return reshaped(tensor, shape, layers);
    return viewed(tensor, {order, Shape(order.size(), 0), Shape(order.size(), 1)}, shape, layers);
}

bool GraphEditor::transposes(const Node& node) const {
    const auto* view = node.as<StridedView>();
    return view && graph.shapeOf(node.outputs[0]) == permuted(graph.shapeOf(node.inputs[0]), view->order);
}

void addLayers(Node& node, const std::vector<std::string>& layers) {
    for (const std::string& layer : layers)
        if (std::find(node.layers.begin(), node.layers.end(), layer) == node.layers.end())
            node.layers.push_back(layer);
}

void tidy(Graph& graph) {
    std::vector<int> producers(graph.tensors.size(), -1);
    for (size_t index = 0; index < graph.nodes.size(); ++index)
        for (const TensorId output : graph.nodes[index].outputs)
            producers[output] = static_cast<int>(index);

    std::vector<bool> isNeeded(graph.nodes.size());
    std::vector<int> awaited(graph.nodes.size());
    std::vector<std::vector<int>> dependants(graph.nodes.size());
    std::priority_queue<int, std::vector<int>, std::greater<>> ready;
    for (std::vector<TensorId> wanted = graph.outputs; !wanted.empty();) {
        const int index = producers[wanted.back()];
        wanted.pop_back();
        if (index < 0 || isNeeded[index])
            continue;
        isNeeded[index] = true;
        for (const TensorId input : graph.nodes[index].inputs) {
            if (producers[input] >= 0) {
                ++awaited[index];
                dependants[producers[input]].push_back(index);
                wanted.push_back(input);
            }
        }
        if (awaited[index] == 0)
            ready.push(index);
    }

    std::deque<Node> nodes;
    while (!ready.empty()) {
        const int index = ready.top();
        ready.pop();
        nodes.push_back(std::move(graph.nodes[index]));
        for (const int dependant : dependants[index])
            if (--awaited[dependant] == 0)
                ready.push(dependant);
    }
    graph.nodes = std::move(nodes);
}

} // namespace cv::ocl4dnn_ext
