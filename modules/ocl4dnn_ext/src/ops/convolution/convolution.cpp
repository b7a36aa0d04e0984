#include "convolution.hpp"

#include "graph/host_arena.hpp"
#include "graph/seeding.hpp"
#include "ops/product/product_epilogue.hpp"
#include "ops/resample/resample.hpp"

#include <array>
#include <numeric>

namespace cv::ocl4dnn_ext {
namespace {

// What the window at one output pixel sees, as [channel][tap], with zeros for the padding.
std::vector<float> patchAt(const Window& window, const Operand& input, const Shape& at, const HostArena& arena) {
    const size_t taps = window.taps();
    std::vector<float> patch(taps * input.shape[3]);
    window.forEachTap(input.shape, at, [&](int tap, int y, int x) {
        const int pixel = input.offsetOf({at[0], y, x, 0});
        for (int channel = 0; channel < input.shape[3]; ++channel)
            patch[channel * taps + tap] = arena.load(input, pixel + channel * input.strides[3]);
    });
    return patch;
}

double dot(const float* first, const float* second, size_t count) {
    // Independent sums, which a compiler may keep in vectors.
    std::array<double, 4> sums{};
    size_t index = 0;
    for (; index + sums.size() <= count; index += sums.size())
        for (size_t lane = 0; lane < sums.size(); ++lane)
            sums[lane] += static_cast<double>(first[index + lane]) * second[index + lane];
    for (; index < count; ++index)
        sums[0] += static_cast<double>(first[index]) * second[index];
    return std::accumulate(sums.begin(), sums.end(), 0.0);
}

std::vector<float> maximaAt(const Window& window, const Operand& input, const Shape& at, const HostArena& arena) {
    std::vector<float> maxima(input.shape[3], -infinity);
    window.forEachTap(input.shape, at, [&](int /*tap*/, int y, int x) {
        const int pixel = input.offsetOf({at[0], y, x, 0});
        for (int channel = 0; channel < input.shape[3]; ++channel)
            maxima[channel] = std::max(maxima[channel], arena.load(input, pixel + channel * input.strides[3]));
    });
    return maxima;
}

std::vector<float> patchAt(const Task& task, const Shape& at, const HostArena& arena) {
    const Convolution& convolution = *task.as<Convolution>();
    const FusedDepthwise* depthwise = convolution.fusedDepthwise.get();
    if (!depthwise)
        return patchAt(convolution.window, task.inputs[0], at, arena);
    if (depthwise->takesMaximum)
        return maximaAt(depthwise->window, task.inputs[0], at, arena);
    const std::vector<float> patch = patchAt(depthwise->window, task.inputs[0], at, arena);
    const Floats weights = depthwise->weights.values();
    const size_t taps = depthwise->window.taps();
    std::vector<float> filtered = depthwise->bias;
    for (size_t channel = 0; channel < filtered.size(); ++channel)
        filtered[channel] = depthwise->activation(
            static_cast<float>(filtered[channel] + dot(&patch[channel * taps], &weights[channel * taps], taps)));
    return filtered;
}

using Patches = std::vector<std::vector<float>>;

// One, or those of the pixels that are pooled into the output's.
Patches patchesFor(const Task& task, const Shape& at, const HostArena& arena) {
    const std::optional<FusedPooling>& pooling = task.as<Convolution>()->pooling;
    if (!pooling)
        return {patchAt(task, at, arena)};
    const Shape convolved = pooling->inputFor(task.outputs[0].shape);
    Patches patches;
    for (int y = 2 * at[1]; y < std::min(2 * at[1] + 2, convolved[1]); ++y)
        for (int x = 2 * at[2]; x < std::min(2 * at[2] + 2, convolved[2]); ++x)
            patches.push_back(patchAt(task, {at[0], y, x, 0}, arena));
    return patches;
}

// In the order of constant ones.
Weights computedWeights(const Operand& tensor, const HostArena& arena) {
    const Shape order{0, 3, 1, 2};
    Operand turned = tensor;
    turned.shape = permuted(tensor.shape, order);
    turned.strides = permuted(tensor.strides, order);
    std::vector<float> values;
    forEachOffset(turned, [&](int offset) { values.push_back(arena.load(tensor, offset)); });
    return Weights(std::move(values));
}

int depthOf(const Task& task) {
    const Convolution& convolution = *task.as<Convolution>();
    return convolution.window.taps() * task.inputs[0].shape[3] / convolution.groups;
}

bool isPointwise(const Task& task) {
    const auto* convolution = task.as<Convolution>();
    const Shape& input = task.inputs[0].shape;
    return convolution && convolution->groups == 1 && convolution->window == Window() &&
           !convolution->weights.empty() && std::equal(input.begin(), input.end() - 1, task.outputs[0].shape.begin());
}

class ConvolutionDefinition final : public Definition {
    std::string describe(const Task& task) const override {
        const Convolution& convolution = *task.as<Convolution>();
        const FusedDepthwise* depthwise = convolution.fusedDepthwise.get();
        const std::string before = depthwise ? (depthwise->takesMaximum ? "maximum " : "depthwise ") +
                                                   ocl4dnn_ext::describe(depthwise->window) + " then "
                                             : "";
        return before + "convolution " + ocl4dnn_ext::describe(convolution.window) + " groups " +
               std::to_string(convolution.groups) + (convolution.weights.empty() ? " computed" : "") +
               (convolution.pooling ? " then maximum of 2x2" : "");
    }

    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        const Convolution& convolution = *task.as<Convolution>();
        const Weights weights =
            convolution.weights.empty() ? computedWeights(task.inputs[1], arena) : convolution.weights;
        // Callers tend to ask for one pixel's columns in a row.
        return [&, weights, pixel = Shape(3, -1), patches = Patches()](size_t output, const Shape& at) mutable {
            if (!std::equal(pixel.begin(), pixel.end(), at.begin())) {
                std::copy_n(at.begin(), 3, pixel.begin());
                patches = patchesFor(task, at, arena);
            }
            const size_t depth = depthOf(task);
            const int column = at[3] + (output == 0 ? 0 : task.outputs[0].shape[3]);
            const int group = column / (convolution.columns() / convolution.groups);
            const auto sumOver = [&](const std::vector<float>& patch) {
                return static_cast<float>(dot(&patch[group * depth], &weights.values()[column * depth], depth) +
                                          convolution.bias[column]);
            };
            if (!convolution.pooling)
                return sumOver(patches[0]);
            float largest = -infinity;
            for (const std::vector<float>& patch : patches)
                largest = std::max(largest, convolution.pooling->activation(sumOver(patch)));
            return largest;
        };
    }

    double arithmeticOf(const Task& task) const override {
        const Convolution& convolution = *task.as<Convolution>();
        const double filtering = convolution.fusedDepthwise ? convolution.fusedDepthwise->window.taps() : 0;
        return 2.0 * depthOf(task) * (1 + filtering / convolution.columns()) * (convolution.pooling ? 4 : 1);
    }

    bool takesEpilogue() const override { return true; }
    bool takesSideInput(const Shape& side, const Shape& output) const override {
        return fitsProductEpilogue(side, output);
    }

    bool accepts(const Operand& view, Use use) const override {
        const Shape& shape = view.shape;
        if (use == Use::OtherInput)
            return reshapedStrides(shape, view.strides, {shape[0], shape[1] * shape[2], shape[3]}).has_value();
        return (use == Use::FirstInput && shape[3] <= fewChannels) || hasEvenlySpacedPixels(view);
    }

    // Matrix units multiply halves four times as fast, which pays for converting a large product's input.
    bool isWorthHalves(const Graph& graph, const Node& node) const override {
        const Convolution& convolution = *node.as<Convolution>();
        const Window& window = convolution.window;
        const Shape& input = graph.shapeOf(node.inputs[0]);
        const double usesOfEach =
            1.0 * convolution.columns() / convolution.groups * window.taps() / window.y.stride / window.x.stride;
        return input[3] / convolution.groups >= 32 && usesOfEach >= 256 &&
               usesOfEach * static_cast<double>(elementCount(input)) >= 3e8;
    }

    // One program serves the launch, so its tasks must agree on their types and on how they may load their input.
    bool canJoin(const Job& job, const Task& task) const override {
        const auto kindOf = [](const Task& each) {
            const Operand& input = each.inputs[0];
            std::vector<ElementType> types{each.outputs[0].type, each.outputs.back().type};
            for (const Operand& operand : each.inputs)
                types.push_back(operand.type);
            return std::pair(types, input.holdsVectors(16 / input.elementBytes()));
        };
        // The kernel for planar first layers takes one at a time.
        return job.tasks.size() < MOST_PROBLEMS && kindOf(job.task()) == kindOf(task) &&
               job.task().inputs[0].strides[3] == 1 && task.inputs[0].strides[3] == 1;
    }

    std::optional<Task> fused(const Task& producer, const Task& consumer) const override {
        const auto* depthwise = producer.as<Convolution>();
        const std::optional<Rectifier> activation = producer.epilogue.asRectifier();
        if (!depthwise || !depthwise->isDepthwise(producer.inputs[0].shape) || depthwise->weights.empty() ||
            !activation)
            return std::nullopt;
        return fusedIntoPointwise(producer, {depthwise->window, depthwise->weights, depthwise->bias, *activation},
                                  consumer);
    }

    Task cropped(const Task& task, int images, int rows) const override {
        const Convolution& convolution = *task.as<Convolution>();
        const Window& window = convolution.fusedDepthwise ? convolution.fusedDepthwise->window : convolution.window;
        const int lostRows = std::max(task.outputs[0].shape[1] - rows, 0);
        Task part = task;
        const auto crop = [&](Operand& image, int height) {
            image.crop(0, images);
            image.crop(1, height);
        };
        crop(part.inputs[0], task.inputs[0].shape[1] - lostRows * window.y.stride * (convolution.pooling ? 2 : 1));
        for (size_t side = task.ownInputCount(); side < task.inputs.size(); ++side)
            crop(part.inputs[side], rows);
        for (Operand& output : part.outputs)
            crop(output, rows);
        return part;
    }

    std::optional<Task> onTwoImages(const Task& task) const override {
        // Two outputs may be parts of one tensor, and would then overlap.
        if (task.outputs.size() > 1 || task.outputs[0].shape[0] > 1)
            return std::nullopt;
        constexpr int widestVector = 16;
        Task both = task;
        for (Operand* image : {&both.inputs.front(), &both.outputs.front()}) {
            image->strides[0] = image->isDense() ? image->span() : roundUp(image->span(), widestVector);
            image->shape[0] = 2;
        }
        return both;
    }

    CheckRules checkRules(const Task& task) const override {
        const Convolution& convolution = *task.as<Convolution>();
        const FusedDepthwise* depthwise = convolution.fusedDepthwise.get();
        const float input =
            depthwise && !depthwise->takesMaximum ? std::max(1.0F, depthwise->weights.largest() / 4) : 1;
        const float weight = convolution.weights.empty() ? 1 : convolution.weights.largest();
        std::optional<float> toReachClip;
        if (depthwise && depthwise->activation.clips())
            toReachClip = std::clamp(100 / depthwise->weights.largest(), 1.0F, 1e3F);
        else if (convolution.pooling && convolution.pooling->activation.clips())
            toReachClip = std::clamp(100 / weight, 1.0F, 1e3F);
        return CheckRules{input * weight * std::sqrt(static_cast<float>(depthOf(task))) / 4}.widenedBy(toReachClip);
    }

    void tameWeights(Task& task) const override {
        Convolution& convolution = *task.as<Convolution>();
        tame(convolution.weights);
        if (convolution.fusedDepthwise && !convolution.fusedDepthwise->takesMaximum) {
            const auto depthwise = std::make_shared<FusedDepthwise>(*convolution.fusedDepthwise);
            tame(depthwise->weights);
            convolution.fusedDepthwise = depthwise;
        }
    }
};

// Computed weights of a few channels are read a vector of columns at a time, so a copy puts those side by side.
Value laidOut(const Value& weights, GraphBuilder& builder) {
    constexpr int fewestWorthACopy = 1 << 10;
    if (weights.rank() != 4 || weights.shape[1] > fewChannels || elementCount(weights.shape) < fewestWorthACopy)
        return weights;
    return builder.copied(weights, {2, 3, 1, 0});
}

// Windows that do not overlap, as the pixels of an image with a channel for each of their elements.
Value patchesOf(const Value& image, const Window& window, const Shape& output, GraphBuilder& builder) {
    const auto [images, channels] = std::pair(image.shape[0], image.shape[1]);
    const Value covered = builder.sliced(image, Shape(4, 0), Shape(4, 1),
                                         {images, channels, output[2] * window.y.size, output[3] * window.x.size});
    const Value split =
        builder.regrouped(covered, {images, channels, output[2], window.y.size, output[3], window.x.size});
    return builder.reinterpreted(builder.ordered(split, {0, 2, 4, 1, 3, 5}),
                                 {images, channels * window.taps(), output[2], output[3]}, channelsLast(4));
}

// Kernels step through a window one tap at a time, which is slow with a few channels and very many taps.
bool embedsPatches(const Shape& input, const Window& window, const Shape& weights, const Shape& output) {
    constexpr int fewestTaps = 64;
    const auto tiles = [&](const WindowAxis& axis, int index) {
        return axis == WindowAxis{axis.size, axis.size} && output[index] * axis.size <= input[index];
    };
    return input.size() == 4 && input[1] <= fewChannels && weights[1] == input[1] && window.taps() >= fewestTaps &&
           tiles(window.y, 2) && tiles(window.x, 3);
}

} // namespace

std::optional<Task> fusedIntoPointwise(const Task& producer, FusedDepthwise work, const Task& consumer) {
    constexpr int mostTaps = 9;
    const Operand& input = producer.inputs[0];
    if (!isPointwise(consumer) || work.window.taps() > mostTaps || input.type != producer.outputs[0].type ||
        !input.holdsVectors(16 / input.elementBytes()))
        return std::nullopt;
    Task both = consumer;
    both.as<Convolution>()->fusedDepthwise = std::make_shared<FusedDepthwise>(std::move(work));
    both.inputs[0] = input;
    return both;
}

const Definition& Convolution::definition() {
    static const ConvolutionDefinition definition;
    return definition;
}

Value convolved(const Value& input, const Window& window, const Value& weights, const std::optional<Value>& bias,
                const Shape& output, GraphBuilder& builder) {
    if (builder.isConstant(weights) && embedsPatches(input.shape, window, weights.shape, output))
        return convolved(patchesOf(input, window, output, builder), {},
                         builder.reshaped(weights, {output[1], input.shape[1] * window.taps(), 1, 1}), bias, output,
                         builder);
    // A 1x1 window takes the pixels in any order.
    if (window == Window() && input.order == Shape{0, 3, 2, 1} && output[2] == input.shape[2] &&
        output[3] == input.shape[3]) {
        const Shape turn{0, 1, 3, 2};
        return GraphBuilder::transposed(
            convolved(GraphBuilder::transposed(input, turn), window, weights, bias, permuted(output, turn), builder),
            turn);
    }
    Convolution convolution{window, input.shape[1] / weights.shape[1], builder.constantOf(weights),
                            std::vector<float>(output[1])};
    if (bias && builder.isConstant(*bias))
        convolution.bias = builder.constantOf(*bias).values().copy();
    std::vector<Value> others;
    if (!builder.isConstant(weights))
        others.push_back(asImage(convolution.groups == 1 ? laidOut(weights, builder) : weights, builder));
    Value sums = addWindowed(std::move(convolution), input, output, builder, others);
    if (!bias || builder.isConstant(*bias))
        return sums;
    Shape perChannel(output.size(), 1);
    perChannel[1] = output[1];
    return builder.elementwise(Expression::input(0) + Expression::input(1),
                               {sums, builder.reshaped(*bias, perChannel)});
}

Value convolvedAlong(const Value& input, const std::vector<WindowAxis>& axes, const Value& weights,
                     const std::optional<Value>& bias, const Shape& output, GraphBuilder& builder) {
    if (axes.size() <= 2)
        return convolved(input, {axes.size() == 2 ? axes[0] : WindowAxis(), axes.back()}, weights, bias, output,
                         builder);
    const WindowAxis depth = axes.front();
    constexpr int mostTaps = 64;
    unsupportedIf(depth.size > mostTaps || axes.size() > 3, "so large a window");
    // The first spatial axis joins the batch.
    const auto joined = [](const Shape& shape) { return Shape{shape[0] * shape[2], shape[1], shape[3], shape[4]}; };
    const Shape turn{0, 2, 1, 3, 4};
    std::optional<Value> sum;
    for (int tap = 0; tap < depth.size; ++tap) {
        const auto sourceOf = [&](int index) {
            return depth.inputPosition(index, tap) < input.shape[2] ? std::max(depth.inputPosition(index, tap), -1)
                                                                    : -1;
        };
        const Value planes = picked(input, 2, output[2], sourceOf, builder);
        Shape filters = weights.shape;
        filters[2] = 1;
        const Value slice =
            builder.reshaped(builder.sliced(weights, {0, 0, tap, 0, 0}, Shape(5, 1), filters), joined(filters));
        const Value part = convolvedAlong(
            builder.regrouped(GraphBuilder::transposed(planes, turn), joined(planes.shape)), {axes[1], axes[2]},
            builder.folded(slice, "depth " + std::to_string(tap)), sum ? std::nullopt : bias, joined(output), builder);
        sum = sum ? builder.elementwise(Expression::input(0) + Expression::input(1), {*sum, part}) : part;
    }
    return GraphBuilder::transposed(builder.regrouped(sum.value(), permuted(output, turn)), turn);
}

Value timesWeights(const Value& input, int axis, Weights weights, std::vector<float> bias, const Shape& output,
                   GraphBuilder& builder) {
    const int rows = elementCount(input.shape, 0, axis);
    const int depth = elementCount(input.shape, axis, input.shape.size());
    const int columns = static_cast<int>(bias.size());
    unsupportedIf(weights.size() != bias.size() * depth || elementCount(output) != std::int64_t{rows} * columns,
                  "weights for another size of input");
    Convolution convolution{{}, 1, std::move(weights), std::move(bias)};

    // A window as large as the image reads it as it lies.
    const bool readsImage = axis == 1 && input.order == channelsLast(4);
    if (readsImage)
        convolution.window = {{input.shape[2]}, {input.shape[3]}};
    const Value image =
        readsImage ? input : builder.reinterpreted(builder.plain(input), {rows, depth, 1, 1}, channelsLast(4));
    const Value product = builder.add(std::move(convolution), {image}, {rows, columns, 1, 1}, channelsLast(4));
    return builder.reinterpreted(product, output, identityOrder(output.size()));
}

} // namespace cv::ocl4dnn_ext
