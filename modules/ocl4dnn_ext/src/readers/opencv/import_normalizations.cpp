#include "importers.hpp"

#include <opencv2/dnn/all_layers.hpp>

namespace cv::ocl4dnn_ext {
namespace {

Values importSoftmax(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const Value& input = inputs[0];
    const Softmax softmax{input.positionOf(axisOf(layer, "axis", softmaxDefaultAxis)),
                          layer.parameters.get<bool>("log_softmax", false)};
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
    const float alpha =
        stock.alpha / static_cast<float>(stock.normBySize ? stock.size * (isSpatial ? stock.size : 1) : 1);
    unsupportedIf(alpha < 0, "a negative alpha");
    // Scaling them first keeps large squares within a half's range.
    const Value squares = builder.activated(input, {POWER, std::sqrt(alpha), 0, 2});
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
    return {builder.elementwise({PRODUCT}, {input, builder.activated(sums, {POWER, 1, stock.bias, -stock.beta})})};
}

Shape axesFrom(int first, const Value& value) {
    unsupportedIf(first >= value.rank(), "too few axes");
    const Shape all = identityOrder(value.rank());
    return {all.begin() + first, all.end()};
}

Value centered(const Value& input, const Shape& axes, GraphBuilder& builder) {
    const Value joined = builder.ordered(input, orderJoining(input, axes));
    return builder.elementwise({SUM, 1, -1}, {joined, reduced(joined, axes, Pooling::Average, builder)});
}

// (x - mean) / sqrt(variance + epsilon), over the axes from `first` on.
Value standardized(const Value& input, int first, float epsilon, GraphBuilder& builder) {
    const Shape axes = axesFrom(first, input);
    const Value deviations = centered(input, axes, builder);
    const Shape positions = permuted(inverseOrder(deviations.order), axes);
    const auto [firstPosition, lastPosition] = std::minmax_element(positions.begin(), positions.end());
    const auto count = static_cast<float>(elementCount(input.shape, first, input.shape.size()));
    return builder.add(Normalize{*firstPosition, *lastPosition, 2, epsilon * count, {std::sqrt(count)}}, {deviations},
                       input.shape, deviations.order);
}

Values importMeanVariance(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const auto& stock = dynamic_cast<const dnn::MVNLayer&>(*layer.instance);
    const int first = stock.acrossChannels ? 1 : 2;
    return {stock.normVariance ? standardized(inputs[0], first, stock.eps, builder)
                               : centered(inputs[0], axesFrom(first, inputs[0]), builder)};
}

// Applies the layer's scale, and its bias if it has one. They run along the axes [first, last).
Values withScaleAndBias(const Value& value, const Values& operands, int first, int last, GraphBuilder& builder) {
    unsupportedIf(operands.size() != 2 && operands.size() != 3, "no scale");
    Shape shape(value.rank(), 1);
    std::copy(value.shape.begin() + first, value.shape.begin() + last, shape.begin() + first);
    Values terms{value};
    for (size_t index = 1; index < operands.size(); ++index) {
        unsupportedIf(elementCount(operands[index].shape) != elementCount(shape), "a scale or bias of another size");
        terms.push_back(builder.reshaped(operands[index], shape));
    }
    return {builder.elementwise({PRODUCT, 1, 1, terms.size() == 3}, terms)};
}

float epsilonOf(const SizedLayer& layer) {
    return layer.parameters.get<float>("epsilon", 1e-5F);
}

Values importInstanceNormalization(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const Value standard = standardized(inputs[0], 2, epsilonOf(layer), builder);
    return withScaleAndBias(standard, operandsOf(layer, inputs, builder), 1, 2, builder);
}

Values importGroupNormalization(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const Shape& shape = inputs[0].shape;
    const int groups = layer.parameters.get<int>("num_groups");
    unsupportedIf(shape.size() < 2 || groups < 1 || shape[1] % groups != 0, "groups that do not divide its channels");
    const Value grouped =
        builder.reshaped(inputs[0], {shape[0], groups, elementCount(shape, 1, shape.size()) / groups});
    const Value standard = builder.reshaped(standardized(grouped, 2, epsilonOf(layer), builder), shape);
    return withScaleAndBias(standard, operandsOf(layer, inputs, builder), 1, 2, builder);
}

Values importLayerNormalization(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const int first = axisOf(layer, "axis", -1);
    const Value standard = standardized(inputs[0], first, epsilonOf(layer), builder);
    return withScaleAndBias(standard, operandsOf(layer, inputs, builder), first, standard.rank(), builder);
}

} // namespace

Importers normalizationImporters() {
    return {{"Softmax", importSoftmax},
            {"SoftMax", importSoftmax},
            {"Normalize", importNormalize},
            {"NormalizeBBox", importNormalize},
            {"LRN", importLocalResponse},
            {"MVN", importMeanVariance},
            {"InstanceNormalization", importInstanceNormalization},
            {"GroupNormalization", importGroupNormalization},
            {"LayerNormalization", importLayerNormalization}};
}

} // namespace cv::ocl4dnn_ext
