#include "unpool.hpp"

#include "graph/host_arena.hpp"
#include "ops/pooling/pooling.hpp"

namespace cv::ocl4dnn_ext {
namespace {

float unpooledElement(const Task& task, const Shape& at, const HostArena& arena) {
    const Unpool& unpool = *task.as<Unpool>();
    const int index = at[1] * task.outputs[0].shape[2] + at[2];
    const auto covers = [](const WindowAxis& axis, int window, int position) {
        return position >= axis.inputPosition(window, 0) && position < axis.inputPosition(window, axis.size);
    };
    float value = 0;
    for (int y = 0; y < task.inputs[0].shape[1]; ++y)
        for (int x = 0; x < task.inputs[0].shape[2] && covers(unpool.window.y, y, index / unpool.pooledWidth); ++x)
            if (covers(unpool.window.x, x, index % unpool.pooledWidth) &&
                arena.loadAt(task.inputs[1], {at[0], y, x, at[3]}) == static_cast<float>(index))
                value = arena.loadAt(task.inputs[0], {at[0], y, x, at[3]});
    return value;
}

class UnpoolDefinition final : public Definition {
    std::string describe(const Task& task) const override {
        return "unpool " + ocl4dnn_ext::describe(task.as<Unpool>()->window);
    }

    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        return [&](size_t /*output*/, const Shape& at) { return unpooledElement(task, at, arena); };
    }

    void adjustSeeds(const Task& task, HostArena& arena, std::minstd_rand& random) const override {
        const Unpool& unpool = *task.as<Unpool>();
        const Operand& indices = task.inputs[1];
        std::int64_t element = 0;
        forEachOffset(indices, [&](int offset) {
            const Shape at = coordinatesOf(element++, indices.shape);
            const int y = unpool.window.y.inputPosition(at[1], static_cast<int>(random() % unpool.window.y.size));
            const int x = unpool.window.x.inputPosition(at[2], static_cast<int>(random() % unpool.window.x.size));
            arena.store(indices, offset, static_cast<float>(y * unpool.pooledWidth + x));
        });
    }
};

} // namespace

const Definition& Unpool::definition() {
    static const UnpoolDefinition definition;
    return definition;
}

Value unpooled(const Value& input, const Value& indices, const Shape& output, GraphBuilder& builder) {
    const Node* source = builder.producerOf(indices.tensor);
    // A reader may have converted them to floats.
    if (source && source->as<Elementwise>() && source->epilogue.isIdentity())
        source = builder.producerOf(source->inputs[0]);
    const Pooling* pooling = source ? source->as<Pooling>() : nullptr;
    unsupportedIf(!pooling || pooling->kind != Pooling::IndexOfMaximum || indices.order != channelsLast(4) ||
                      input.shape != indices.shape ||
                      builder.shapeOf(source->outputs[0]) != builder.shapeOf(indices.tensor),
                  "indices that do not come straight from a Pooling");
    unsupportedIf(output.size() != 4 || output[0] != input.shape[0] || output[1] != input.shape[1],
                  "an output with other images or channels");
    return addWindowed(Unpool{pooling->window, builder.shapeOf(source->inputs[0])[2]}, input, output, builder,
                       {{source->outputs[0], indices.shape, indices.order}});
}

} // namespace cv::ocl4dnn_ext
