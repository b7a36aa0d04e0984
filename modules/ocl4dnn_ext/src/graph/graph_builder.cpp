#include "graph_builder.hpp"

#include "constant_folding.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

Shape withoutAxesOfSizeOne(Shape axes, const Shape& shape) {
    axes.erase(std::remove_if(axes.begin(), axes.end(), [&](int axis) { return shape[axis] == 1; }), axes.end());
    return axes;
}

// Null unless each element can stay where it lies.
std::optional<Shape> stridesAs(const Value& value, const Shape& shape) {
    const Shape strides = permuted(denseStrides(permuted(value.shape, value.order)), inverseOrder(value.order));
    return reshapedStrides(value.shape, strides, shape);
}

// An order from which a Reshape moves no element. The axes that it joins with the innermost one stay innermost, unless
// they would scatter it: so a shuffle of channels, or a merge of attention's heads, leaves an image channels-last.
Shape orderForReshape(const Value& value, const Shape& shape) {
    const Shape lying = withoutAxesOfSizeOne(value.order, value.shape);
    const auto isKeptApart = [&](int axis) {
        for (size_t other = 0; other <= shape.size(); ++other)
            if (elementCount(shape, 0, other) == elementCount(value.shape, 0, axis))
                return true;
        return false;
    };
    int first = lying.back();
    int end = first + 1;
    while (!isKeptApart(first))
        --first;
    while (!isKeptApart(end))
        ++end;
    const auto isJoined = [&](int axis) { return axis >= first && axis < end; };
    Shape order = identityOrder(value.rank());
    if (end == lying.back() + 1 || std::is_partitioned(lying.rbegin(), lying.rend(), isJoined))
        std::rotate(order.begin() + first, order.begin() + end, order.end());
    return order;
}

} // namespace

Shape channelsLast(int rank) {
    Shape order = identityOrder(rank);
    if (rank > 2)
        std::rotate(order.begin() + 1, order.begin() + 2, order.end());
    return order;
}

Shape orderJoining(const Value& value, const Shape& axes) {
    const auto isJoined = [&](int axis) { return std::find(axes.begin(), axes.end(), axis) != axes.end(); };
    Shape order = value.order;
    std::stable_partition(std::find_if(order.begin(), order.end(), isJoined), order.end(), isJoined);
    return order;
}

// Whether further steps could join the epilogue of the kernel that it comes from, as far as a short look can tell.
bool GraphBuilder::isFresh(TensorId tensor) {
    constexpr int mostSteps = 8;
    const auto isFixed = [&](TensorId side) { return graph_.tensors[side].constant.has_value(); };
    const Node* node = editor_.readersOf(tensor).empty() ? producerOf(tensor) : nullptr;
    for (int step = 0; node && (node->as<Reshape>() || node->as<Elementwise>()); ++step) {
        if (step == mostSteps || !std::all_of(node->inputs.begin() + 1, node->inputs.end(), isFixed))
            return false;
        node = producerOf(node->inputs[0]);
    }
    return node && node->definition().takesEpilogue();
}

// A constant has no say, since it is put in any order only once.
Shape GraphBuilder::commonOrder(const std::vector<Value>& values, bool mayFuse) {
    std::int64_t largest = 0;
    for (const Value& value : values)
        largest = std::max(largest, elementCount(value.shape));
    const auto weightOf = [&](const Value& value) {
        return std::tuple(!isConstant(value), mayFuse && elementCount(value.shape) == largest && isFresh(value.tensor),
                          value.order != identityOrder(value.rank()), elementCount(value.shape));
    };
    const auto isLess = [&](const Value& a, const Value& b) { return weightOf(a) < weightOf(b); };
    return std::max_element(values.begin(), values.end(), isLess)->order;
}

Value GraphBuilder::input(const Shape& shape) {
    graph_.inputs.push_back(graph_.addTensor({shape}));
    return {graph_.inputs.back(), shape, identityOrder(shape.size())};
}

Value GraphBuilder::constant(const Shape& shape, Weights values) {
    return {graph_.addTensor({shape, ElementType::Float32, std::move(values)}), shape, identityOrder(shape.size())};
}

Weights GraphBuilder::constantOf(const Value& value) {
    return isConstant(value) ? *graph_.tensors[plain(value).tensor].constant : Weights();
}

void GraphBuilder::keepLayerInFloats() {
    for (size_t tensor = firstOfLayer_; tensor < graph_.tensors.size(); ++tensor)
        graph_.tensors[tensor].staysFloat = true;
}

Value GraphBuilder::folded(const Value& value, const std::string& recipe) {
    const std::optional<Weights> values = foldedConstant(editor_, plain(value).tensor, recipe);
    return values ? constant(value.shape, *values) : value;
}

TensorId GraphBuilder::secondOutputBeside(TensorId first) {
    Node& producer = *editor_.producerOf(first);
    if (producer.outputs.size() == 1)
        editor_.setOutputs(producer, {first, graph_.addTensor({graph_.shapeOf(first)})});
    return producer.outputs[1];
}

Value GraphBuilder::ordered(const Value& value, const Shape& order) {
    if (value.order == order)
        return value;
    const Shape axes = permuted(inverseOrder(value.order), order);
    const auto [known, isNew] = transpositions_.try_emplace({value.tensor, axes});
    if (isNew)
        known->second = editor_.transposed(value.tensor, axes, layers_);
    return {known->second, value.shape, order};
}

Value GraphBuilder::copied(const Value& value, const Shape& order) {
    const Value turned = ordered(value, order);
    return add(Elementwise(), {turned}, turned.shape, turned.order);
}

Value GraphBuilder::reshaped(const Value& value, const Shape& shape) {
    return shape == value.shape ? value : reinterpreted(plain(value), shape, identityOrder(shape.size()));
}

Value GraphBuilder::regrouped(const Value& value, const Shape& shape) {
    if (shape == value.shape)
        return value;
    const std::optional<Shape> inPlace = stridesAs(value, shape);
    const Value source = inPlace ? value : ordered(value, orderForReshape(value, shape));
    const Shape strides = inPlace ? *inPlace : stridesAs(source, shape).value();
    // Axes of size 1 keep their places, and the others share out the rest by their strides.
    const Shape longer = withoutAxesOfSizeOne(identityOrder(shape.size()), shape);
    Shape sorted = longer;
    std::sort(sorted.begin(), sorted.end(), [&](int a, int b) { return strides[a] > strides[b]; });
    Shape order = identityOrder(shape.size());
    for (size_t index = 0; index < longer.size(); ++index)
        order[longer[index]] = sorted[index];
    return reinterpreted(source, shape, order);
}

Value GraphBuilder::reinterpreted(const Value& value, const Shape& shape, const Shape& order) {
    return {editor_.reshaped(value.tensor, permuted(shape, order), layers_), shape, order};
}

Value GraphBuilder::withRank(const Value& value, int rank) {
    Shape shape = value.shape;
    shape.insert(shape.begin(), rank - value.rank(), 1);
    return reshaped(value, shape);
}

Value GraphBuilder::transposed(const Value& value, const Shape& axes) {
    return {value.tensor, permuted(value.shape, axes), permuted(inverseOrder(axes), value.order)};
}

Value GraphBuilder::add(Operation operation, const std::vector<Value>& inputs, const Shape& shape, const Shape& order,
                        ElementType type) {
    Node node{{std::move(operation), {}, {graph_.addTensor({permuted(shape, order), type})}, layers_}};
    for (const Value& input : inputs)
        node.inputs.push_back(input.tensor);
    return {editor_.add(std::move(node)).outputs[0], shape, order};
}

std::vector<Value> GraphBuilder::addPlain(Operation operation, const std::vector<Value>& inputs,
                                          const std::vector<Shape>& outputs) {
    Node node{{std::move(operation), {}, {}, layers_}};
    for (const Value& input : inputs)
        node.inputs.push_back(plain(input).tensor);
    std::vector<Value> values;
    for (const Shape& shape : outputs) {
        node.outputs.push_back(graph_.addTensor({shape}));
        values.push_back({node.outputs.back(), shape, identityOrder(shape.size())});
    }
    editor_.add(std::move(node));
    return values;
}

Value GraphBuilder::elementwise(const Expression& expression, const std::vector<Value>& inputs) {
    const Shape order = commonOrder(inputs, true);
    Shape shape = inputs[0].shape;
    const auto computed =
        std::find_if(inputs.begin(), inputs.end(), [&](const Value& each) { return !isConstant(each); });
    const Value first = ordered(computed != inputs.end() ? *computed : inputs[0], order);
    std::vector<TensorId> sides;
    std::vector<Expression> terms;
    for (const Value& input : inputs) {
        std::transform(shape.begin(), shape.end(), input.shape.begin(), shape.begin(),
                       [](int a, int b) { return std::max(a, b); });
        if (isConstant(input) && elementCount(input.shape) == 1) {
            terms.emplace_back(constantOf(input).values()[0]);
        } else {
            sides.push_back(ordered(input, order).tensor);
            terms.push_back(Expression::input(static_cast<int>(sides.size())));
        }
    }
    const Expression epilogue = expression.of(terms);
    if (epilogue == Expression::input(1) && sides[0] == first.tensor && shape == first.shape)
        return asFloats(first);
    Value result = add(Elementwise(), {first}, shape, order);
    editor_.setEpilogue(graph_.nodes.back(), epilogue, sides);
    return result;
}

Value GraphBuilder::asFloats(const Value& value) {
    const bool isFloat = graph_.tensors[value.tensor].type == ElementType::Float32;
    return isFloat ? value : add(Elementwise(), {value}, value.shape, value.order);
}

Value GraphBuilder::broadcast(const Value& value, const Shape& shape) {
    return shape == value.shape ? value : add(Elementwise(), {value}, shape, value.order);
}

Value GraphBuilder::concatenated(const std::vector<Value>& parts, int axis) {
    if (parts.size() == 1)
        return parts[0];
    const Shape order = commonOrder(parts, false);
    Shape shape = parts[0].shape;
    shape[axis] = 0;
    std::vector<Value> inputs;
    for (const Value& part : parts) {
        inputs.push_back(ordered(part, order));
        shape[axis] += part.shape[axis];
    }
    return add(Concat{inputs[0].positionOf(axis)}, inputs, shape, order);
}

Value GraphBuilder::sliced(const Value& value, const Shape& starts, const Shape& steps, const Shape& shape) {
    if (shape == value.shape)
        return value;
    const StridedView view{identityOrder(shape.size()), permuted(starts, value.order), permuted(steps, value.order)};
    return add(view, {value}, shape, value.order, graph_.tensors[value.tensor].type);
}

Graph GraphBuilder::finish(const std::vector<Value>& outputs) {
    for (const Value& output : outputs) {
        const Node* producer = producerOf(output.tensor);
        layers_ = producer ? producer->layers : layers_;
        const TensorId tensor = plain(asFloats(output)).tensor;
        graph_.outputs.push_back(tensor);
    }
    tidy(graph_);
    return std::move(graph_);
}

} // namespace cv::ocl4dnn_ext
