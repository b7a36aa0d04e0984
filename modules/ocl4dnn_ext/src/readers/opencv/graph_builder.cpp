#include "graph_builder.hpp"

#include <algorithm>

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

std::vector<float> transposedConstant(const Tensor& tensor, const Shape& axes) {
    const Shape shape = permuted(tensor.shape, axes);
    const Shape strides = permuted(denseStrides(tensor.shape), axes);
    std::vector<float> values(tensor.constant.size());
    for (size_t index = 0; index < values.size(); ++index) {
        size_t source = 0;
        size_t rest = index;
        for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
            source += rest % shape[axis] * strides[axis];
        values[index] = tensor.constant[source];
    }
    return values;
}

} // namespace

Shape channelsLast(int rank) {
    Shape order = identityOrder(rank);
    if (rank > 2)
        std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    return order;
}

Shape commonOrder(const std::vector<Value>& values) {
    const auto isLess = [](const Value& a, const Value& b) {
        return std::pair(a.order != identityOrder(a.rank()), elementCount(a.shape)) <
               std::pair(b.order != identityOrder(b.rank()), elementCount(b.shape));
    };
    return std::max_element(values.begin(), values.end(), isLess)->order;
}

Value GraphBuilder::input(const Shape& shape) {
    graph_.inputs.push_back(graph_.addTensor(shape));
    return {graph_.inputs.back(), shape, identityOrder(shape.size())};
}

Value GraphBuilder::constant(const Shape& shape, std::vector<float> values) {
    return {graph_.addTensor(shape, std::move(values)), shape, identityOrder(shape.size())};
}

std::vector<float> GraphBuilder::constantOf(const Value& value) {
    return isConstant(value) ? graph_.tensors[plain(value).tensor].constant : std::vector<float>();
}

Value GraphBuilder::ordered(const Value& value, const Shape& order) {
    if (value.order == order)
        return value;
    const Shape axes = permuted(inverseOrder(value.order), order);
    const auto [known, isNew] = transpositions_.try_emplace({value.tensor, axes});
    if (!isNew)
        return {known->second, value.shape, order};
    if (!movesElements(graph_.shapeOf(value.tensor), axes))
        known->second = reinterpreted(value, value.shape, order).tensor;
    else if (isConstant(value))
        known->second =
            graph_.addTensor(permuted(value.shape, order), transposedConstant(graph_.tensors[value.tensor], axes));
    else
        known->second =
            add(StridedView{axes, Shape(axes.size(), 0), Shape(axes.size(), 1)}, {value}, value.shape, order).tensor;
    return {known->second, value.shape, order};
}

Value GraphBuilder::reshaped(const Value& value, const Shape& shape) {
    return shape == value.shape ? value : reinterpreted(plain(value), shape, identityOrder(shape.size()));
}

Value GraphBuilder::reinterpreted(const Value& value, const Shape& shape, const Shape& order) {
    if (graph_.shapeOf(value.tensor) == permuted(shape, order))
        return {value.tensor, shape, order};
    if (isConstant(value))
        return {graph_.addTensor(permuted(shape, order), graph_.tensors[value.tensor].constant), shape, order};
    return add(Reshape(), {value}, shape, order);
}

Value GraphBuilder::withRank(const Value& value, int rank) {
    Shape shape = value.shape;
    shape.insert(shape.begin(), rank - value.rank(), 1);
    return reshaped(value, shape);
}

Value GraphBuilder::transposed(const Value& value, const Shape& axes) {
    return {value.tensor, permuted(value.shape, axes), permuted(inverseOrder(axes), value.order)};
}

Value GraphBuilder::add(Operation operation, const std::vector<Value>& inputs, const Shape& shape, const Shape& order) {
    Node node{std::move(operation), {}, {graph_.addTensor(permuted(shape, order))}, layers_};
    for (const Value& input : inputs)
        node.inputs.push_back(input.tensor);
    graph_.nodes.push_back(std::move(node));
    return {graph_.nodes.back().outputs[0], shape, order};
}

std::vector<Value> GraphBuilder::addPlain(Operation operation, const std::vector<Value>& inputs,
                                          const std::vector<Shape>& outputs) {
    Node node{std::move(operation), {}, {}, layers_};
    for (const Value& input : inputs)
        node.inputs.push_back(plain(input).tensor);
    std::vector<Value> values;
    for (const Shape& shape : outputs) {
        node.outputs.push_back(graph_.addTensor(shape));
        values.push_back({node.outputs.back(), shape, identityOrder(shape.size())});
    }
    graph_.nodes.push_back(std::move(node));
    return values;
}

Value GraphBuilder::elementwise(const Elementwise& operation, const std::vector<Value>& inputs) {
    const Shape order = commonOrder(inputs);
    Shape shape = inputs[0].shape;
    std::vector<Value> operands;
    for (const Value& input : inputs) {
        std::transform(shape.begin(), shape.end(), input.shape.begin(), shape.begin(),
                       [](int a, int b) { return std::max(a, b); });
        operands.push_back(ordered(input, order));
    }
    return add(operation, operands, shape, order);
}

Value GraphBuilder::activated(const Value& value, const Activation& activation) {
    const Elementwise operation{FIRST_ALONE, 1, 1, false, activation};
    // Going ahead of a Reshape lets it fuse into an inner product.
    if (const Node* producer = producerOf(value); producer && producer->as<Reshape>()) {
        const Shape& shape = shapeOf(producer->inputs[0]);
        const Value source{producer->inputs[0], shape, identityOrder(shape.size())};
        return reinterpreted(elementwise(operation, {source}), value.shape, value.order);
    }
    return elementwise(operation, {value});
}

Value GraphBuilder::resampled(const Value& value, int axis, std::vector<Resample::Tap> taps, float fill) {
    bool changesNothing = static_cast<int>(taps.size()) == value.shape[axis];
    for (size_t index = 0; index < taps.size(); ++index)
        changesNothing = changesNothing && taps[index].first == static_cast<int>(index) && taps[index].weight == 0;
    if (changesNothing)
        return value;
    Shape shape = value.shape;
    shape[axis] = static_cast<int>(taps.size());
    return add(Resample{value.positionOf(axis), std::move(taps), fill}, {value}, shape, value.order);
}

Value GraphBuilder::broadcast(const Value& value, const Shape& shape) {
    return shape == value.shape ? value : add(Elementwise(), {value}, shape, value.order);
}

Value GraphBuilder::sliced(const Value& value, const Shape& starts, const Shape& steps, const Shape& shape) {
    if (shape == value.shape)
        return value;
    const StridedView select{identityOrder(shape.size()), permuted(starts, value.order), permuted(steps, value.order)};
    return add(select, {value}, shape, value.order);
}

Graph GraphBuilder::finish(const std::vector<Value>& outputs) {
    for (const Value& output : outputs) {
        const Node* producer = graph_.producerOf(output.tensor);
        layers_ = producer ? producer->layers : layers_;
        const TensorId tensor = plain(output).tensor;
        graph_.outputs.push_back(tensor);
    }
    return std::move(graph_);
}

} // namespace cv::ocl4dnn_ext
