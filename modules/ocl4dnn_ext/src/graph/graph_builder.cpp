#include "graph_builder.hpp"

#include "constant_folding.hpp"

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

Weights transposedConstant(const Tensor& tensor, const Shape& axes) {
    const Shape shape = permuted(tensor.shape, axes);
    const Shape strides = permuted(denseStrides(tensor.shape), axes);
    const Weights& original = *tensor.constant;
    return original.derived("view " + toText(shape) + "/" + toText(strides), original.size(), [=] {
        const Floats from = original.values();
        std::vector<float> values(from.size());
        for (size_t index = 0; index < values.size(); ++index) {
            size_t source = 0;
            size_t rest = index;
            for (size_t axis = shape.size(); axis-- > 0; rest /= shape[axis])
                source += rest % shape[axis] * strides[axis];
            values[index] = from[source];
        }
        return values;
    });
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

Shape orderJoining(const Value& value, const Shape& axes) {
    const auto isJoined = [&](int axis) { return std::find(axes.begin(), axes.end(), axis) != axes.end(); };
    Shape order = value.order;
    std::stable_partition(std::find_if(order.begin(), order.end(), isJoined), order.end(), isJoined);
    return order;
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
    if (!isNew)
        return {known->second, value.shape, order};
    const Tensor& tensor = graph_.tensors[value.tensor];
    if (!movesElements(tensor.shape, axes))
        known->second = reinterpreted(value, value.shape, order).tensor;
    else if (tensor.constant)
        known->second = constant(permuted(value.shape, order), transposedConstant(tensor, axes)).tensor;
    else
        known->second = add(StridedView{axes, Shape(axes.size(), 0), Shape(axes.size(), 1)}, {value}, value.shape,
                            order, tensor.type)
                            .tensor;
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
    const Shape strides = permuted(denseStrides(permuted(value.shape, value.order)), inverseOrder(value.order));
    const std::optional<Shape> newStrides = reshapedStrides(value.shape, strides, shape);
    if (shape == value.shape || !newStrides)
        return reshaped(value, shape);
    // Axes of size 1 keep their places, and the others share out the rest by their strides.
    Shape longer = identityOrder(shape.size());
    longer.erase(std::remove_if(longer.begin(), longer.end(), [&](int axis) { return shape[axis] == 1; }),
                 longer.end());
    Shape sorted = longer;
    std::sort(sorted.begin(), sorted.end(), [&](int a, int b) { return (*newStrides)[a] > (*newStrides)[b]; });
    Shape order = identityOrder(shape.size());
    for (size_t index = 0; index < longer.size(); ++index)
        order[longer[index]] = sorted[index];
    return reinterpreted(value, shape, order);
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
    const Shape order = commonOrder(inputs);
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
    const Shape order = commonOrder(parts);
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
