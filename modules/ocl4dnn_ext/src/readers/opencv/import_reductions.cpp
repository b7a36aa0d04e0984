#include "importers.hpp"

#include <opencv2/dnn/all_layers.hpp>

#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

// Kernels give indices as floats.
void requireExactIndices(int count) {
    unsupportedIf(count > 1 << 24, "indices past 2^24");
}

Values importPooling(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const dnn::LayerParams& parameters = layer.parameters;
    const std::map<std::string, Pooling::Kind> kinds{
        {"max", Pooling::Maximum}, {"ave", Pooling::Average}, {"sum", Pooling::Sum}};
    const std::string kind = toLowerCase(parameters.get<String>("pool", "max"));
    unsupportedIf(inputs.size() != 1, "regions of interest");
    unsupportedIf(kinds.count(kind) == 0, "the method " + kind);
    unsupportedIf(inputs[0].rank() != 3 && inputs[0].rank() != 4, "three spatial axes");

    layer.finalize();
    const auto& stock = dynamic_cast<const dnn::PoolingLayer&>(*layer.instance);
    const auto axis = [&](size_t index) {
        return WindowAxis{static_cast<int>(stock.kernel_size.at(index)), static_cast<int>(stock.strides.at(index)), 1,
                          static_cast<int>(stock.pads_begin.at(index))};
    };
    const bool isSignal = inputs[0].rank() == 3;
    Pooling pooling{kinds.at(kind), isSignal ? Window{{}, axis(0)} : Window{axis(0), axis(1)}, stock.avePoolPaddedArea,
                    isSignal ? 0 : static_cast<int>(stock.pads_end.at(0)),
                    static_cast<int>(stock.pads_end.at(isSignal ? 0 : 1))};
    Values outputs{addWindowed(pooling, inputs[0], layer.outputs[0], builder)};
    if (layer.outputs.size() > 1) {
        requireExactIndices(elementCount(inputs[0].shape, 2, inputs[0].shape.size()));
        pooling.kind = Pooling::IndexOfMaximum;
        outputs.push_back(addWindowed(pooling, inputs[0], layer.outputs[1], builder));
    }
    return outputs;
}

// The kernel looks for a value only in the windows that cover it, so it needs the Pooling that made the indices.
Values importUnpool(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const Node* source = builder.producerOf(inputs[1]);
    const Pooling* pooling = source ? source->as<Pooling>() : nullptr;
    unsupportedIf(!pooling || pooling->kind != Pooling::IndexOfMaximum || inputs[1].order != channelsLast(4) ||
                      inputs[0].shape != inputs[1].shape,
                  "indices that do not come straight from a Pooling");
    const Shape& output = layer.outputs[0];
    unsupportedIf(output.size() != 4 || output[0] != inputs[0].shape[0] || output[1] != inputs[0].shape[1],
                  "an output with other images or channels");
    const Unpool unpool{pooling->window, builder.shapeOf(source->inputs[0])[2]};
    return {builder.add(unpool, {builder.ordered(inputs[0], channelsLast(4)), inputs[1]}, output, channelsLast(4))};
}

Shape axesOfReduce(const SizedLayer& layer) {
    const dnn::LayerParams& parameters = layer.parameters;
    const int rank = static_cast<int>(layer.inputs[0].size());
    Shape axes = identityOrder(rank);
    // Early releases move the axes to the end beforehand.
    if (parameters.has("deleted_dims"))
        return {axes.end() - parameters.get("deleted_dims").size(), axes.end()};
    if (parameters.has("axes") && parameters.get("axes").size() > 0)
        axes = integersOf(parameters.get("axes"));
    else
        unsupportedIf(parameters.get<bool>("noop_with_empty_axes", false), "no axes");
    for (int& axis : axes) {
        unsupportedIf(axis < -rank || axis >= rank, "an axis beyond its input's");
        axis += axis < 0 ? rank : 0;
    }
    return axes;
}

constexpr Activation negation{LINEAR, -1, 0, 0};

Values importReduce(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    struct Method {
        Pooling::Kind kind;
        Activation before;
        Activation after;
    };
    const std::map<std::string, Method> methods{{"sum", {Pooling::Sum}},
                                                {"ave", {Pooling::Average}},
                                                {"mean", {Pooling::Average}},
                                                {"max", {Pooling::Maximum}},
                                                {"min", {Pooling::Maximum, negation, negation}},
                                                {"l1", {Pooling::Sum, {ABSOLUTE}}},
                                                {"l2", {Pooling::Sum, {POWER, 1, 0, 2}, {SQUARE_ROOT}}},
                                                {"sum_square", {Pooling::Sum, {POWER, 1, 0, 2}}},
                                                {"log_sum", {Pooling::Sum, {}, {LOGARITHM}}},
                                                {"log_sum_exp", {Pooling::Sum, {EXPONENTIAL, 1, 0}, {LOGARITHM}}}};
    const std::string name = toLowerCase(layer.parameters.get<String>("reduce"));
    unsupportedIf(methods.count(name) == 0, "the method " + name);
    unsupportedIf(inputs.size() != 1, "axes that come as an input");
    const Method& method = methods.at(name);
    const auto apply = [&](const Activation& activation, const Value& value) {
        return activation.isIdentity() ? value : builder.activated(value, activation);
    };
    const Value result = reduced(apply(method.before, inputs[0]), axesOfReduce(layer), method.kind, builder);
    unsupportedIf(elementCount(result.shape) != elementCount(layer.outputs[0]), "an output of another size");
    return {builder.reshaped(apply(method.after, result), layer.outputs[0])};
}

Values importArg(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    unsupportedIf(layer.parameters.get<int>("select_last_index", 0) == 1, "select_last_index");
    const int axis = axisOf(layer, "axis", 0);
    requireExactIndices(inputs[0].shape[axis]);
    const bool findsLeast = layer.parameters.get<String>("op") == "min";
    const Value input = findsLeast ? builder.activated(inputs[0], negation) : inputs[0];
    return {builder.reshaped(reduced(input, {axis}, Pooling::IndexOfMaximum, builder), layer.outputs[0])};
}

bool isAmong(int axis, const Shape& axes) {
    return std::find(axes.begin(), axes.end(), axis) != axes.end();
}

} // namespace

Shape orderJoining(const Value& value, const Shape& axes) {
    const auto isJoined = [&](int axis) { return isAmong(axis, axes); };
    Shape order = value.order;
    std::stable_partition(std::find_if(order.begin(), order.end(), isJoined), order.end(), isJoined);
    return order;
}

// A pooling over the whole width of images that are [before the axes][1][the axes][after them].
Value reduced(const Value& input, const Shape& axes, Pooling::Kind kind, GraphBuilder& builder) {
    const Shape order = orderJoining(input, axes);
    Shape output = input.shape;
    int outer = 1;
    int length = 1;
    int inner = 1;
    int* others = &outer;
    for (const int axis : order) {
        if (isAmong(axis, axes)) {
            length *= std::exchange(output[axis], 1);
            others = &inner;
        } else {
            *others *= output[axis];
        }
    }
    const Value lines =
        builder.reinterpreted(builder.ordered(input, order), {outer, inner, 1, length}, channelsLast(4));
    return builder.reinterpreted(addWindowed(Pooling{kind, {{}, {length}}}, lines, {outer, inner, 1, 1}, builder),
                                 output, order);
}

Importers reductionImporters() {
    return {{"Pooling", importPooling}, {"MaxUnpool", importUnpool}, {"Reduce", importReduce}, {"Arg", importArg}};
}

} // namespace cv::ocl4dnn_ext
