#include "graph/host_arena.hpp"
#include "operations.hpp"
#include "ops/elementwise/elements.hpp"

#include <cstring>

namespace cv::ocl4dnn_ext::training {
namespace {

#define PURE inline
#include "scramble.h"

class NoiseDefinition final : public Definition {
    std::string describe(const Task& /*task*/) const override { return "noise"; }

    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        return [&](size_t /*output*/, const Shape& at) {
            std::uint32_t seeds[2];
            std::memcpy(seeds, arena.floats(task.inputs[0]), sizeof seeds);
            return noiseAt(denseOperand(task.outputs[0].shape, 0).offsetOf(at), task.as<Noise>()->salt, seeds[0],
                           seeds[1]);
        };
    }

    bool takesEpilogue() const override { return true; }
};

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    return Elements::inOrder(job.task()).fit() ? streamingConfigurations(job, 1, traits) : std::vector<Configuration>();
}

Recipe recipe(const Job& job, const Defines& /*tunables*/, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Elements elements = Elements::inOrder(task);
    const auto count = static_cast<int>(elementCount(task.outputs[0].shape));
    return {{launchOf({"noise", elements.defines(1).add({{"GROUP_SIZE", plainGroupSize(traits)}})}, count,
                      {Arena(), Arena(), byValue(elements.arguments(1)), byValue(task.inputs[0].offset),
                       byValue(task.as<Noise>()->salt), byValue(count)},
                      elements.codePaths())
                 .chainable()}};
}

} // namespace

const Definition& Noise::definition() {
    static const NoiseDefinition definition;
    return definition;
}

std::vector<Family> Noise::families() {
    return {{"noise", offer, recipe}};
}

} // namespace cv::ocl4dnn_ext::training
