#include "importers.hpp"

#include <opencv2/dnn/all_layers.hpp>

namespace cv::ocl4dnn_ext {
namespace {

constexpr Activation square{POWER, 1, 0, 2};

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
        pooling.kind = Pooling::IndexOfMaximum;
        outputs.push_back(addWindowed(pooling, inputs[0], layer.outputs[1], builder));
    }
    return outputs;
}

Values importSoftmax(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const Value& input = inputs[0];
    const Softmax softmax{input.positionOf(axisOf(layer, "axis", 1)), layer.parameters.get<bool>("log_softmax", false)};
    return {builder.add(softmax, {input}, input.shape, input.order)};
}

Values importNormalize(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const dnn::LayerParams& parameters = layer.parameters;
    const int first = axisOf(layer, "start_axis", 1);
    const int last = axisOf(layer, "end_axis", parameters.get<bool>("across_spatial", true) ? -1 : first);
    const Value input = first == last ? inputs[0] : builder.plain(inputs[0]);
    Normalize normalize{input.positionOf(first), input.positionOf(last), parameters.get<float>("p", 2),
                        parameters.get<float>("eps", 1e-10F),
                        parameters.blobs.empty() ? std::vector<float>{1} : valuesOf(parameters.blobs[0])};
    const auto scales = static_cast<int>(normalize.scales.size());
    unsupportedIf(last < first || (scales != 1 && scales != elementCount(input.shape, first, last + 1)),
                  "scales that do not match its axes");
    return {builder.add(std::move(normalize), {input}, input.shape, input.order)};
}

// x / (bias + alpha * sum of the neighbours' squares)^beta
Values importLocalResponse(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    unsupportedIf(inputs[0].rank() != 4, "an input that is no image");
    const auto& stock = dynamic_cast<const dnn::LRNLayer&>(*layer.instance);
    const bool isSpatial = layer.parameters.get<String>("norm_region", "ACROSS_CHANNELS") == "WITHIN_CHANNEL";
    const Value input = builder.ordered(inputs[0], channelsLast(4));
    const Value squares = builder.activated(input, square);
    const WindowAxis neighbours{stock.size, 1, 1, stock.size / 2};
    Value sums;
    if (isSpatial) {
        sums = addWindowed(Pooling{Pooling::Sum, {neighbours, neighbours}}, squares, input.shape, builder);
    } else {
        const Shape lines{static_cast<int>(elementCount(input.shape) / input.shape[1]), 1, 1, input.shape[1]};
        const Value line = builder.reinterpreted(squares, lines, channelsLast(4));
        sums = builder.reinterpreted(addWindowed(Pooling{Pooling::Sum, {{}, neighbours}}, line, lines, builder),
                                     input.shape, input.order);
    }
    const float alpha =
        stock.alpha / static_cast<float>(stock.normBySize ? stock.size * (isSpatial ? stock.size : 1) : 1);
    return {builder.elementwise({PRODUCT}, {input, builder.activated(sums, {POWER, alpha, stock.bias, -stock.beta})})};
}

// (x - mean) / sqrt(variance + epsilon), over each channel or each image.
Values importMeanVariance(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const auto& stock = dynamic_cast<const dnn::MVNLayer&>(*layer.instance);
    const Shape& shape = inputs[0].shape;
    const size_t firstAxis = stock.acrossChannels ? 1 : 2;
    unsupportedIf(shape.size() < firstAxis, "too few axes");
    const int length = elementCount(shape, firstAxis, shape.size());
    const int channels = stock.acrossChannels ? 1 : shape[1];
    const Shape order =
        stock.acrossChannels && inputs[0].order[0] == 0 ? inputs[0].order : channelsLast(inputs[0].rank());
    const Value lines =
        builder.reinterpreted(builder.ordered(inputs[0], order), {shape[0], channels, 1, length}, channelsLast(4));
    const auto meanOf = [&](const Value& value) {
        return addWindowed(Pooling{Pooling::Average, {{}, {length}}}, value, {shape[0], channels, 1, 1}, builder);
    };
    Value result = builder.elementwise({SUM, 1, -1}, {lines, meanOf(lines)});
    if (stock.normVariance) {
        const Value variance = meanOf(builder.activated(result, square));
        result = builder.elementwise({QUOTIENT}, {result, builder.activated(variance, {POWER, 1, stock.eps, 0.5F})});
    }
    return {builder.reinterpreted(result, shape, order)};
}

} // namespace

Importers reductionImporters() {
    return {{"Pooling", importPooling},     {"Softmax", importSoftmax},         {"SoftMax", importSoftmax},
            {"Normalize", importNormalize}, {"NormalizeBBox", importNormalize}, {"LRN", importLocalResponse},
            {"MVN", importMeanVariance}};
}

} // namespace cv::ocl4dnn_ext
