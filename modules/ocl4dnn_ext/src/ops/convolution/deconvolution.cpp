#include "convolution.hpp"

#include <algorithm>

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
std::vector<float> weightsOfPhases(const std::vector<float>& filters, const Shape& shape, const Phases& down,
                                   const Phases& across, int groups) {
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

} // namespace

Value deconvolved(const Value& input, const Window& window, const Value& weights, const std::vector<float>& bias,
                  const Shape& output, GraphBuilder& builder) {
    unsupportedIf(window.y.dilation != 1 || window.x.dilation != 1, "dilation");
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

} // namespace cv::ocl4dnn_ext
