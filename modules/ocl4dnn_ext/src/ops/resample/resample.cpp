#include "resample.hpp"

#include "graph/host_arena.hpp"

namespace cv::ocl4dnn_ext {
namespace {

class ResampleDefinition final : public Definition {
    std::string describe(const Task& task) const override {
        return "resample axis " + std::to_string(task.as<Resample>()->axis);
    }

    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        return [&](size_t /*output*/, Shape at) {
            const Resample& resample = *task.as<Resample>();
            const Resample::Tap& tap = resample.taps[at[resample.axis]];
            if (tap.first < 0)
                return resample.fill;
            at[resample.axis] = tap.first;
            const float first = arena.loadAt(task.inputs[0], at);
            at[resample.axis] = tap.second;
            return tap.weight == 0 ? first : first + tap.weight * (arena.loadAt(task.inputs[0], at) - first);
        };
    }

    bool takesEpilogue() const override { return true; }
};

} // namespace

const Definition& Resample::definition() {
    static const ResampleDefinition definition;
    return definition;
}

Value resampled(const Value& value, int axis, std::vector<Resample::Tap> taps, GraphBuilder& builder, float fill) {
    bool changesNothing = static_cast<int>(taps.size()) == value.shape[axis];
    for (size_t index = 0; index < taps.size(); ++index)
        changesNothing = changesNothing && taps[index].first == static_cast<int>(index) && taps[index].weight == 0;
    if (changesNothing)
        return value;
    Shape shape = value.shape;
    shape[axis] = static_cast<int>(taps.size());
    return builder.add(Resample{value.positionOf(axis), std::move(taps), fill}, {value}, shape, value.order);
}

Value picked(const Value& input, int axis, int size, const std::function<int(int)>& sourceOf, GraphBuilder& builder,
             float fill) {
    std::vector<Resample::Tap> taps(size);
    for (int index = 0; index < size; ++index)
        taps[index].first = taps[index].second = sourceOf(index);
    return resampled(input, axis, std::move(taps), builder, fill);
}

} // namespace cv::ocl4dnn_ext
