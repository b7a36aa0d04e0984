#include "pooling.hpp"

#include "graph/host_arena.hpp"
#include "ops/convolution/convolution.hpp"

namespace cv::ocl4dnn_ext {
namespace {

float pooled(const Pooling& pooling, const Operand& input, const Shape& at, const HostArena& arena) {
    double sum = 0;
    int count = 0;
    float maximum = -infinity;
    int indexOfMaximum = -1;
    pooling.window.forEachTap(input.shape, at, [&](int /*tap*/, int y, int x) {
        const float value = arena.loadAt(input, {at[0], y, x, at[3]});
        sum += value;
        ++count;
        if (value > maximum || indexOfMaximum < 0)
            indexOfMaximum = y * input.shape[2] + x;
        maximum = value > maximum ? value : maximum;
    });
    if (pooling.kind == Pooling::IndexOfMaximum)
        return static_cast<float>(indexOfMaximum);
    if (count == 0 || pooling.kind == Pooling::Sum)
        return static_cast<float>(sum);
    if (pooling.kind == Pooling::Maximum)
        return maximum;
    const auto paddedSize = [](const WindowAxis& axis, int output, int end) {
        return std::min(axis.size, end - axis.inputPosition(output, 0));
    };
    if (pooling.countsPadding)
        count = paddedSize(pooling.window.y, at[1], input.shape[1] + pooling.paddingBottom) *
                paddedSize(pooling.window.x, at[2], input.shape[2] + pooling.paddingRight);
    return static_cast<float>(sum / count);
}

// Whether it takes the maximum of each 2x2 pixels, and has an output that a convolution's epilogue can write.
bool suitsConvolution(const Task& task) {
    const Pooling& pooling = *task.as<Pooling>();
    const WindowAxis pairs{2, 2, 1, 0};
    const Shape& input = task.inputs[0].shape;
    const Shape& output = task.outputs[0].shape;
    return pooling.kind == Pooling::Maximum && pooling.window == Window{pairs, pairs} &&
           2 * output[1] <= input[1] + 1 && 2 * output[2] <= input[2] + 1 && task.sideInputs().empty() &&
           hasEvenlySpacedPixels(task.outputs[0]) && task.outputs[0].type == task.inputs[0].type;
}

std::optional<Task> fusedAfter(const Task& producer, const Task& pooling) {
    const auto* convolution = producer.as<Convolution>();
    const std::optional<Rectifier> activation = producer.epilogue.asRectifier();
    if (!convolution || convolution->groups > 1 || convolution->weights.empty() || !activation ||
        !suitsConvolution(pooling))
        return std::nullopt;
    const Shape& convolved = producer.outputs[0].shape;
    const Shape& output = pooling.outputs[0].shape;
    Task both = producer;
    both.as<Convolution>()->pooling = {*activation, 2 * output[1] > convolved[1], 2 * output[2] > convolved[2]};
    both.outputs = pooling.outputs;
    both.epilogue = pooling.epilogue;
    return both;
}

std::optional<Task> fusedBefore(const Task& pooling, const Task& consumer) {
    const Window& window = pooling.as<Pooling>()->window;
    const auto reachesImage = [&](const WindowAxis& along, int axis) {
        return along.dilation == 1 && along.padding < along.size &&
               along.inputPosition(pooling.outputs[0].shape[axis] - 1, 0) < pooling.inputs[0].shape[axis];
    };
    if (pooling.as<Pooling>()->kind != Pooling::Maximum || !pooling.epilogue.isIdentity() ||
        !reachesImage(window.y, 1) || !reachesImage(window.x, 2))
        return std::nullopt;
    FusedDepthwise maximum{window};
    maximum.takesMaximum = true;
    return fusedIntoPointwise(pooling, std::move(maximum), consumer);
}

class PoolingDefinition final : public Definition {
    std::string describe(const Task& task) const override {
        constexpr const char* kinds[] = {"maximum", "index", "sum", "average"};
        const Pooling& pooling = *task.as<Pooling>();
        return "pooling " + std::string(kinds[pooling.kind]) + " " + ocl4dnn_ext::describe(pooling.window);
    }

    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        return
            [&](size_t /*output*/, const Shape& at) { return pooled(*task.as<Pooling>(), task.inputs[0], at, arena); };
    }

    double arithmeticOf(const Task& task) const override { return task.as<Pooling>()->window.taps(); }
    bool takesEpilogue() const override { return true; }

    RoundingRules roundingRules(const Node& node) const override {
        return node.as<Pooling>()->kind == Pooling::IndexOfMaximum ? RoundingRules::ofDecision() : RoundingRules();
    }

    std::optional<Task> fused(const Task& producer, const Task& consumer) const override {
        return consumer.as<Pooling>() ? fusedAfter(producer, consumer) : fusedBefore(producer, consumer);
    }

    bool accepts(const Operand& view, Use use) const override {
        return use != Use::FirstInput || hasEvenlySpacedPixels(view);
    }
};

} // namespace

const Definition& Pooling::definition() {
    static const PoolingDefinition definition;
    return definition;
}

} // namespace cv::ocl4dnn_ext
