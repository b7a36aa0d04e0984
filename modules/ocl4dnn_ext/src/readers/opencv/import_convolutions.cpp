#include "importers.hpp"

#include <opencv2/dnn/all_layers.hpp>

namespace cv::ocl4dnn_ext {
namespace {

struct Filters {
    Shape shape;
    std::vector<float> weights;
    std::vector<float> bias;
};

Filters filtersOf(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const std::vector<Mat>& blobs = layer.parameters.blobs;
    unsupportedIf(!blobs.empty() && inputs.size() != 1, "several inputs beside its weights");
    Filters filters{blobs.empty() ? inputs.at(1).shape : shapeOf(blobs[0])};
    for (size_t index = 1; index < inputs.size(); ++index)
        unsupportedIf(!builder.isConstant(inputs[index]), "weights that are not constant");
    filters.weights = blobs.empty() ? builder.constantOf(inputs[1]) : valuesOf(blobs[0]);
    filters.bias = blobs.size() > 1    ? valuesOf(blobs[1])
                   : inputs.size() > 2 ? builder.constantOf(inputs[2])
                                       : std::vector<float>(layer.outputs[0][1]);
    unsupportedIf(filters.shape.size() != inputs[0].shape.size() ||
                      static_cast<int>(filters.bias.size()) != layer.outputs[0][1],
                  "weights of another shape than its input and output");
    return filters;
}

// A signal with one spatial axis is an image with one row.
Window windowOf(const SizedLayer& layer, const Filters& filters) {
    const auto& stock = dynamic_cast<const dnn::BaseConvolutionLayer&>(*layer.instance);
    // Finalizing copies the weights, so it is only done to have the padding worked out.
    if (!stock.padMode.empty())
        layer.finalize();
    const auto axis = [&](size_t index) {
        unsupportedIf(static_cast<int>(stock.kernel_size.at(index)) != filters.shape[2 + index],
                      "weights of another size than its kernel");
        return WindowAxis{filters.shape[2 + index], static_cast<int>(stock.strides[index]),
                          static_cast<int>(stock.dilations[index]), static_cast<int>(stock.pads_begin[index])};
    };
    return layer.inputs[0].size() == 3 ? Window{{}, axis(0)} : Window{axis(0), axis(1)};
}

Values importConvolution(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    unsupportedIf(inputs[0].rank() != 3 && inputs[0].rank() != 4, "three spatial axes");
    Filters filters = filtersOf(layer, inputs, builder);
    Convolution convolution{windowOf(layer, filters), inputs[0].shape[1] / filters.shape[1],
                            Weights(std::move(filters.weights)), std::move(filters.bias)};
    return {addWindowed(std::move(convolution), inputs[0], layer.outputs[0], builder)};
}

// Along one axis of a deconvolution, outputs that lie a stride apart use the same taps. So each of these phases is a
// plain convolution of the input, and their results interleave.
struct Phases {
    Phases(const WindowAxis& axis, int outputs) : count(axis.stride), window{divideRoundingUp(axis.size, axis.stride)} {
        const int skipped = std::min(axis.padding / count, window.size - 1);
        window.padding = window.size - 1 - skipped;
        firstOutput = axis.padding - skipped * count;
        length = divideRoundingUp(firstOutput + outputs, count);
    }

    // It may lie past the deconvolution's last.
    int originalTap(int phase, int tap) const { return phase + (window.size - 1 - tap) * count; }

    int count;
    WindowAxis window;
    int firstOutput; // among the interleaved ones
    int length;      // of each phase
};

// From [channel][column in group][y][x], to columns that run [group][phase y][phase x][column in group].
Convolution convolutionOfPhases(const Filters& filters, const Phases& down, const Phases& across, int groups) {
    const int channels = filters.shape[0] / groups;
    const int columns = filters.shape[1];
    const int height = filters.shape[2];
    const int width = filters.shape[3];
    Convolution convolution{{down.window, across.window}, groups};
    std::vector<float> weights;
    for (int index = 0; index < groups * down.count * across.count * columns; ++index) {
        const Shape at = coordinatesOf(index, {groups, down.count, across.count, columns});
        convolution.bias.push_back(filters.bias[at[0] * columns + at[3]]);
        for (size_t channel = at[0] * channels; channel < static_cast<size_t>(at[0] + 1) * channels; ++channel) {
            const float* filter = &filters.weights[(channel * columns + at[3]) * height * width];
            for (int tap = 0; tap < convolution.window.taps(); ++tap) {
                const int y = down.originalTap(at[1], tap / across.window.size);
                const int x = across.originalTap(at[2], tap % across.window.size);
                weights.push_back(y < height && x < width ? filter[y * width + x] : 0);
            }
        }
    }
    convolution.weights = Weights(std::move(weights));
    return convolution;
}

Values importDeconvolution(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    unsupportedIf(inputs[0].rank() != 4, "other than two spatial axes");
    const Filters filters = filtersOf(layer, inputs, builder);
    const Window window = windowOf(layer, filters);
    unsupportedIf(window.y.dilation != 1 || window.x.dilation != 1, "dilation");
    const Shape& output = layer.outputs[0];
    const int groups = output[1] / filters.shape[1];
    const Phases down(window.y, output[2]);
    const Phases across(window.x, output[3]);
    Value result = addWindowed(convolutionOfPhases(filters, down, across, groups), inputs[0],
                               {output[0], output[1] * down.count * across.count, down.length, across.length}, builder);
    if (down.count * across.count > 1) {
        const Shape apart{output[0] * down.length, across.length, groups, down.count, across.count, filters.shape[1]};
        const Value interleaved =
            GraphBuilder::transposed(builder.reinterpreted(result, apart, identityOrder(6)), {0, 3, 1, 4, 2, 5});
        result = builder.reinterpreted(builder.plain(interleaved),
                                       {output[0], output[1], down.length * down.count, across.length * across.count},
                                       channelsLast(4));
    }
    return {builder.sliced(result, {0, 0, down.firstOutput, across.firstOutput}, Shape(4, 1), output)};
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
    return {{"Convolution", importConvolution}, {"Deconvolution", importDeconvolution}};
}

} // namespace cv::ocl4dnn_ext
