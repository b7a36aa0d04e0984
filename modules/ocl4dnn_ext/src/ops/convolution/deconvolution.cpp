#include "convolution.hpp"
#include "ops/resample/resample.hpp"

#include <algorithm>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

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
std::vector<float> weightsOfPhases(Floats filters, const Shape& shape, const Phases& down, const Phases& across,
                                   int groups) {
    const int channels = shape[0] / groups;
    const int height = shape[2];
    const int width = shape[3];
    std::vector<float> weights;
    for (int index = 0; index < groups * down.count * across.count * shape[1]; ++index) {
        const Shape at = coordinatesOf(index, {groups, down.count, across.count, shape[1]});
        for (size_t channel = at[0] * channels; channel < static_cast<size_t>(at[0] + 1) * channels; ++channel) {
            const float* filter = &filters[(channel * shape[1] + at[3]) * height * width];
            for (int tap = 0; tap < down.window.size * across.window.size; ++tap) {
                const int y = down.originalTap(at[1], tap / across.window.size);
                const int x = across.originalTap(at[2], tap % across.window.size);
                weights.push_back(y < height && x < width ? filter[y * width + x] : 0);
            }
        }
    }
    return weights;
}

Convolution convolutionOfPhases(const Weights& filters, const Shape& shape, const std::vector<float>& bias,
                                const Phases& down, const Phases& across) {
    const int groups = static_cast<int>(bias.size()) / shape[1];
    const int phases = down.count * across.count;
    Convolution convolution{{down.window, across.window}, groups};
    for (int index = 0; index < groups * phases * shape[1]; ++index)
        convolution.bias.push_back(bias[index / (phases * shape[1]) * shape[1] + index % shape[1]]);
    convolution.weights =
        filters.derived("phases " + toText({down.count, across.count, groups}) + " of " + toText(shape),
                        convolution.bias.size() * (shape[0] / groups) * convolution.window.taps(),
                        [=] { return weightsOfPhases(filters.values(), shape, down, across, groups); });
    return convolution;
}

Value inPhases(const Value& input, const Window& window, const Value& weights, const std::vector<float>& bias,
               const Shape& output, GraphBuilder& builder) {
    const int groups = output[1] / weights.shape[1];
    const Phases down(window.y, output[2]);
    const Phases across(window.x, output[3]);
    Value result =
        addWindowed(convolutionOfPhases(builder.constantOf(weights), weights.shape, bias, down, across), input,
                    {output[0], output[1] * down.count * across.count, down.length, across.length}, builder);
    if (down.count * across.count > 1) {
        const Shape apart{output[0] * down.length, across.length, groups, down.count, across.count, weights.shape[1]};
        const Value interleaved =
            GraphBuilder::transposed(builder.reinterpreted(result, apart, identityOrder(6)), {0, 3, 1, 4, 2, 5});
        result = builder.reinterpreted(builder.plain(interleaved),
                                       {output[0], output[1], down.length * down.count, across.length * across.count},
                                       channelsLast(4));
    }
    return builder.sliced(result, {0, 0, down.firstOutput, across.firstOutput}, Shape(4, 1), output);
}

// Serves every form, but multiplies the zeros that it puts between the inputs too.
Value spreadAndConvolved(Value input, std::vector<WindowAxis> axes, const Value& weights,
                         const std::optional<Value>& bias, const Shape& output, GraphBuilder& builder) {
    input = builder.ordered(input, channelsLast(input.rank()));
    for (size_t index = 0; index < axes.size(); ++index) {
        const WindowAxis axis = std::exchange(axes[index], {axes[index].size, 1, axes[index].dilation});
        const int reach = (axis.size - 1) * axis.dilation;
        if (axis.stride == 1 && axis.padding <= reach) {
            axes[index].padding = reach - axis.padding;
            continue;
        }
        const int inputs = input.shape[index + 2];
        const auto sourceOf = [&](int place) {
            const int position = place - reach + axis.padding;
            return position >= 0 && position % axis.stride == 0 && position / axis.stride < inputs
                       ? position / axis.stride
                       : -1;
        };
        input = picked(input, static_cast<int>(index) + 2, output[index + 2] + reach, sourceOf, builder);
    }
    const int groups = output[1] / weights.shape[1];
    const int taps = elementCount(weights.shape, 2, weights.shape.size());
    const Shape order = channelsLast(weights.rank());
    const Value grouped = builder.reinterpreted(
        builder.ordered(weights, order), {groups, weights.shape[0] / groups, taps, weights.shape[1]}, identityOrder(4));
    // As [group][column][tap][channel], since the kernels load computed weights fastest when channels are adjacent.
    const Value turned = builder.plain(GraphBuilder::transposed(grouped, {0, 3, 2, 1}));
    const Value flipped = picked(
        turned, 2, taps, [taps](int tap) { return taps - 1 - tap; }, builder);
    Shape filters = weights.shape;
    filters[0] = output[1];
    filters[1] = weights.shape[0] / groups;
    return convolvedAlong(input, axes, builder.folded(builder.reinterpreted(flipped, filters, order), "flipped"), bias,
                          output, builder);
}

} // namespace

Value deconvolved(const Value& input, const std::vector<WindowAxis>& axes, const Value& weights,
                  const std::optional<Value>& bias, const Shape& output, GraphBuilder& builder) {
    const auto hasPhases = [](const WindowAxis& axis) {
        constexpr int mostPhases = 64;
        return axis.dilation == 1 && axis.padding >= 0 && axis.stride <= mostPhases;
    };
    if (axes.size() > 2 || !std::all_of(axes.begin(), axes.end(), hasPhases) || !builder.isConstant(weights) ||
        (bias && !builder.isConstant(*bias)))
        return spreadAndConvolved(input, axes, weights, bias, output, builder);
    const auto withRows = [](Shape shape) {
        shape.insert(shape.begin() + 2, 4 - shape.size(), 1);
        return shape;
    };
    const Value image = inPhases(asImage(input, builder), {axes.size() == 2 ? axes[0] : WindowAxis(), axes.back()},
                                 builder.reshaped(weights, withRows(weights.shape)),
                                 bias ? builder.constantOf(*bias).values().copy() : std::vector<float>(output[1]),
                                 withRows(output), builder);
    return builder.regrouped(image, output);
}

} // namespace cv::ocl4dnn_ext
