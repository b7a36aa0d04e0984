// The walk back through a graph, and the rules of the operations that only move or sum elements.
#include "ops/convolution/convolution.hpp"
#include "ops/matrix_product/matrix_product.hpp"
#include "ops/pooling/pooling.hpp"
#include "ops/recurrence/recurrence.hpp"
#include "ops/reduce/reduce.hpp"
#include "ops/resample/resample.hpp"
#include "ops/softmax/softmax.hpp"
#include "rules.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext::training {
namespace {

Expression x(int input = 0) {
    return Expression::input(input);
}

void throughReshape(const Node& node, const Value& gradient, Gradients& all) {
    all.add(node.inputs[0], all.builder().reshaped(gradient, all.valueOf(node.inputs[0]).shape));
}

void throughConcat(const Node& node, const Value& gradient, Gradients& all) {
    const int axis = node.as<Concat>()->axis;
    Shape starts(gradient.rank());
    for (const TensorId part : node.inputs) {
        const Shape shape = all.valueOf(part).shape;
        if (all.needs(part))
            all.add(part, all.builder().sliced(gradient, starts, Shape(shape.size(), 1), shape));
        starts[axis] += shape[axis];
    }
}

// Element i along the axis came from sources[i], or from nowhere if that is negative.
Value putBack(const Value& gradient, int axis, const Shape& sources, int size, GraphBuilder& builder) {
    Shape readers(size, -1);
    for (size_t index = 0; index < sources.size(); ++index) {
        if (sources[index] < 0)
            continue;
        unsupportedIf(readers[sources[index]] >= 0, "an element that it repeats");
        readers[sources[index]] = static_cast<int>(index);
    }
    return picked(
        gradient, axis, size, [&](int index) { return readers[index]; }, builder);
}

void throughView(const Node& node, const Value& gradient, Gradients& all) {
    const StridedView& view = *node.as<StridedView>();
    const Shape whole = permuted(all.valueOf(node.inputs[0]).shape, view.order);
    Value result = gradient;
    for (int axis = 0; axis < gradient.rank(); ++axis) {
        Shape sources = identityOrder(gradient.shape[axis]);
        for (int& source : sources)
            source = view.starts[axis] + source * view.steps[axis];
        result = putBack(result, axis, sources, whole[axis], all.builder());
    }
    all.add(node.inputs[0], GraphBuilder::transposed(result, inverseOrder(view.order)));
}

void throughResample(const Node& node, const Value& gradient, Gradients& all) {
    const Resample& resample = *node.as<Resample>();
    Shape sources;
    for (const Resample::Tap& tap : resample.taps) {
        unsupportedIf(tap.weight != 0, "interpolation");
        sources.push_back(tap.first);
    }
    const int size = all.valueOf(node.inputs[0]).shape[resample.axis];
    all.add(node.inputs[0], putBack(gradient, resample.axis, sources, size, all.builder()));
}

void throughReduce(const Node& node, const Value& gradient, Gradients& all) {
    const Reduce& reduce = *node.as<Reduce>();
    const Value input = all.valueOf(node.inputs[0]);
    GraphBuilder& builder = all.builder();
    if (reduce.reduction == SUM || reduce.reduction == MEAN) {
        const auto terms = static_cast<float>(reduce.reduction == MEAN ? reduce.axes.lengthIn(input.shape) : 1);
        return all.add(input.tensor,
                       builder.broadcast(builder.elementwise(x() * (1 / terms), {gradient}), input.shape));
    }
    unsupportedIf(reduce.reduction != SUM_OF_SQUARES && reduce.reduction != SUM_OF_MAGNITUDES, "this reduction");
    const Expression slope = reduce.reduction == SUM_OF_SQUARES
                                 ? x() * 2.0F
                                 : apply(Function::Less, {0.0F, x()}) - apply(Function::Less, {x(), 0.0F});
    all.add(input.tensor, builder.elementwise(slope * x(1), {input, gradient}));
}

void throughSoftmax(const Node& node, const Value& gradient, Gradients& all) {
    const Softmax& softmax = *node.as<Softmax>();
    GraphBuilder& builder = all.builder();
    const Value output = all.valueOf(node.outputs[0]);
    const Value terms = softmax.logarithmic ? gradient : builder.elementwise(x() * x(1), {gradient, output});
    const Expression share = softmax.logarithmic ? x() - apply(Function::Exp, {x(1)}) * x(2) : (x() - x(2)) * x(1);
    all.add(node.inputs[0],
            builder.elementwise(share, {gradient, output, reduced(terms, {softmax.axis}, SUM, builder)}));
}

using Rule = void (*)(const Node&, const Value&, Gradients&);

Rule ruleFor(const Node& node) {
    static const std::map<const Definition*, Rule> rules{
        {&Concat::definition(), throughConcat},           {&Convolution::definition(), throughConvolution},
        {&Elementwise::definition(), throughElementwise}, {&MatrixProduct::definition(), throughMatrixProduct},
        {&Pooling::definition(), throughPooling},         {&Recurrence::definition(), throughRecurrence},
        {&Reduce::definition(), throughReduce},           {&Resample::definition(), throughResample},
        {&Reshape::definition(), throughReshape},         {&Softmax::definition(), throughSoftmax},
        {&StridedView::definition(), throughView}};
    const auto rule = rules.find(&node.definition());
    unsupportedIf(rule == rules.end() || !(node.as<Elementwise>() || node.epilogue.isIdentity()), "");
    return rule->second;
}

} // namespace

Gradients::Gradients(GraphBuilder& builder, std::set<TensorId> tensors, std::set<TensorId> owners)
    : builder_(builder), wanted_(std::move(tensors)), owners_(std::move(owners)), needed_(wanted_) {
    needed_.insert(owners_.begin(), owners_.end());
    for (const Node& node : builder.nodes())
        if (std::any_of(node.inputs.begin(), node.inputs.end(), [&](TensorId input) { return needs(input); }))
            needed_.insert(node.outputs.begin(), node.outputs.end());
}

Value Gradients::valueOf(TensorId tensor) const {
    const Shape& shape = builder_.shapeOf(tensor);
    return {tensor, shape, identityOrder(shape.size())};
}

void Gradients::add(TensorId tensor, const Value& gradient) {
    const Value own = builder_.plain(gradient);
    if (const auto [sum, isFirst] = sums_.try_emplace(tensor, own); !isFirst)
        sum->second = builder_.elementwise(x() + x(1), {sum->second, own});
}

Value Gradients::of(TensorId tensor) {
    const Shape shape = builder_.shapeOf(tensor);
    return has(tensor) ? sums_.at(tensor) : builder_.constant(shape, std::vector<float>(elementCount(shape)));
}

void Gradients::propagate() {
    for (size_t index = builder_.nodes().size(); index-- > 0;) {
        const Node node = builder_.nodes()[index];
        const auto isNeeded = [&](TensorId tensor) { return needs(tensor); };
        const auto isReached = [&](TensorId tensor) { return has(tensor); };
        if (std::none_of(node.outputs.begin(), node.outputs.end(), isReached) ||
            (std::none_of(node.inputs.begin(), node.inputs.end(), isNeeded) && !wantsWeightsOf(node)))
            continue;
        const std::string layer = node.layers.empty() ? "" : node.layers[0];
        builder_.setLayer(layer + " gradient");
        try {
            unsupportedIf(std::any_of(node.outputs.begin() + 1, node.outputs.end(), isReached), "a second output");
            ruleFor(node)(node, sums_.at(node.outputs[0]), *this);
        } catch (const Unsupported& form) {
            throw Unsupported("there is no gradient for layer '" + layer + "'" + (*form.what() != 0 ? " with " : "") +
                              form.what());
        }
    }
}

Value summedOver(const Value& value, const Shape& axes, GraphBuilder& builder) {
    constexpr int longestInOneGo = 2048;
    const auto [joined, range] = withAxesJoined(value, axes, builder);
    const Shape lying = permuted(joined.shape, joined.order);
    const int length = range.lengthIn(lying);
    int run = 256;
    while (length % run != 0)
        --run;
    if (length <= longestInOneGo || run == 1)
        return reduced(joined, axes, SUM, builder);
    const int outer = elementCount(lying, 0, range.first);
    Value sums = builder.reinterpreted(joined, {outer * length / run, run, range.strideIn(lying)}, identityOrder(3));
    sums = builder.reshaped(reduced(sums, {1}, SUM, builder), {outer, length / run, range.strideIn(lying)});
    return builder.reinterpreted(reduced(sums, {1}, SUM, builder),
                                 permuted(range.reducedShapeOf(lying), inverseOrder(joined.order)), joined.order);
}

Value summedTo(const Value& value, const Shape& shape, GraphBuilder& builder) {
    Shape axes;
    for (int axis = 0; axis < value.rank(); ++axis)
        if (shape[axis] != value.shape[axis])
            axes.push_back(axis);
    return axes.empty() ? value : summedOver(value, axes, builder);
}

} // namespace cv::ocl4dnn_ext::training
