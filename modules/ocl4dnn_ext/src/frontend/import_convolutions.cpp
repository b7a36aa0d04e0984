#include "importers.hpp"

#include <opencv2/dnn/all_layers.hpp>

namespace cv::ocl4dnn_ext {
namespace {

std::vector<float> biasOf(const SizedLayer& layer, int columns, bool hasBias) {
    return hasBias ? valuesOf(layer.parameters.blobs[1]) : std::vector<float>(columns);
}

// A signal with one spatial axis is an image with one row.
Window windowOf(const SizedLayer& layer) {
    const auto& stock = dynamic_cast<const dnn::BaseConvolutionLayer&>(*layer.instance);
    // Finalizing copies the weights, so it is only done to have the padding worked out.
    if (!stock.padMode.empty())
        layer.finalize();
    const auto axis = [&](size_t index) {
        unsupportedIf(static_cast<int>(stock.kernel_size.at(index)) !=
                          layer.parameters.blobs[0].size[2 + static_cast<int>(index)],
                      "weights of another size than its kernel");
        return WindowAxis{static_cast<int>(stock.kernel_size[index]), static_cast<int>(stock.strides[index]),
                          static_cast<int>(stock.dilations[index]), static_cast<int>(stock.pads_begin[index])};
    };
    return layer.inputs[0].size() == 3 ? Window{{}, axis(0)} : Window{axis(0), axis(1)};
}

void requireOwnWeights(const SizedLayer& layer) {
    unsupportedIf(layer.parameters.blobs.empty() || layer.inputs.size() != 1, "weights that come as an input");
}

Values importConvolution(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    requireOwnWeights(layer);
    unsupportedIf(inputs[0].rank() != 3 && inputs[0].rank() != 4, "three spatial axes");
    const Mat& weights = layer.parameters.blobs[0];
    Convolution convolution{windowOf(layer), inputs[0].shape[1] / weights.size[1], Weights(valuesOf(weights)),
                            biasOf(layer, weights.size[0], layer.parameters.blobs.size() > 1)};
    return {addWindowed(std::move(convolution), inputs[0], layer.outputs[0], builder)};
}

// [channel][column in group][y][x] to [column][channel in group][y][x], with the taps reversed.
std::vector<float> reversedWeights(const Mat& blob, int groups) {
    const std::vector<float> weights = valuesOf(blob);
    const size_t channels = blob.size[0] / groups;
    const size_t columns = blob.size[1];
    const size_t taps = blob.total(2);
    std::vector<float> reversed(weights.size());
    for (size_t filter = 0; filter < weights.size() / taps; ++filter) {
        const size_t column = filter / (channels * columns) * columns + filter % columns;
        const size_t channel = filter / columns % channels;
        std::reverse_copy(&weights[filter * taps], weights.data() + (filter + 1) * taps,
                          &reversed[(column * channels + channel) * taps]);
    }
    return reversed;
}

// A deconvolution is a convolution over the input with zeros between its pixels.
Values importDeconvolution(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    requireOwnWeights(layer);
    unsupportedIf(inputs[0].rank() != 4, "other than two spatial axes");
    Window window = windowOf(layer);
    Value spread = builder.ordered(inputs[0], channelsLast(4));
    for (const int axis : {2, 3}) {
        WindowAxis& along = axis == 2 ? window.y : window.x;
        unsupportedIf(along.dilation != 1, "dilation");
        std::vector<Resample::Tap> taps((spread.shape[axis] - 1) * along.stride + 1);
        for (int index = 0; index < spread.shape[axis]; ++index)
            taps[index * along.stride] = {index, index};
        spread = builder.resampled(spread, axis, std::move(taps));
        along = {along.size, 1, 1, along.size - 1 - along.padding};
    }
    const Mat& weights = layer.parameters.blobs[0];
    const int columns = layer.outputs[0][1];
    const int groups = columns / weights.size[1];
    Convolution convolution{window, groups, Weights(reversedWeights(weights, groups)),
                            biasOf(layer, columns, layer.parameters.blobs.size() > 1)};
    return {addWindowed(std::move(convolution), spread, layer.outputs[0], builder)};
}

Values importInnerProduct(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    requireOwnWeights(layer);
    const Value& input = inputs[0];
    const Shape& output = layer.outputs[0];
    const int axis = axisOf(layer, "axis", 1);
    const int rows = elementCount(input.shape, 0, axis);
    const int depth = elementCount(input.shape, axis, input.shape.size());
    const Mat& weights = layer.parameters.blobs[0];
    unsupportedIf(weights.total() != static_cast<size_t>(depth) * output.back(), "weights for another size of input");
    Convolution convolution{
        {}, 1, Weights(valuesOf(weights)), biasOf(layer, output.back(), layer.parameters.get<bool>("bias_term", true))};

    // A window as large as the image reads it as it lies.
    const bool readsImage = axis == 1 && input.order == channelsLast(4);
    if (readsImage)
        convolution.window = {{input.shape[2]}, {input.shape[3]}};
    const Value image =
        readsImage ? input : builder.reinterpreted(builder.plain(input), {rows, depth, 1, 1}, channelsLast(4));
    const Value product = builder.add(std::move(convolution), {image}, {rows, output.back(), 1, 1}, channelsLast(4));
    return {builder.reinterpreted(product, output, identityOrder(output.size()))};
}

} // namespace

Value addWindowed(Operation operation, const Value& input, const Shape& output, GraphBuilder& builder) {
    const Shape order = channelsLast(input.rank());
    const auto asImage = [](Shape shape) {
        shape.insert(shape.begin() + 2, 4 - shape.size(), 1);
        return shape;
    };
    const Value image = builder.reinterpreted(builder.ordered(input, order), asImage(input.shape), channelsLast(4));
    return builder.reinterpreted(builder.add(std::move(operation), {image}, asImage(output), channelsLast(4)), output,
                                 order);
}

Importers convolutionImporters() {
    return {{"Convolution", importConvolution},
            {"Deconvolution", importDeconvolution},
            {"InnerProduct", importInnerProduct}};
}

} // namespace cv::ocl4dnn_ext
