#include "graph/host_arena.hpp"
#include "operations.hpp"
#include "ops/elementwise/elements.hpp"
#include "ops/window/window_layout.hpp"

#include <cmath>

namespace cv::ocl4dnn_ext::training {
namespace {

#include "training_arguments.h"

bool goesToMaxima(const Task& task) {
    return task.ownInputCount() > 1;
}

class WindowSpreadDefinition final : public Definition {
    std::string describe(const Task& task) const override {
        return std::string(goesToMaxima(task) ? "spread to maxima " : "spread ") +
               ocl4dnn_ext::describe(task.as<WindowSpread>()->window);
    }

    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        return [&](size_t /*output*/, const Shape& at) {
            const Window& window = task.as<WindowSpread>()->window;
            const auto covers = [](const WindowAxis& axis, int number, int position) {
                return axis.inputPosition(number, 0) <= position && position < axis.inputPosition(number, axis.size);
            };
            const auto own = static_cast<float>(at[1] * task.outputs[0].shape[2] + at[2]);
            double sum = 0;
            for (int y = 0; y < task.inputs[0].shape[1]; ++y)
                for (int x = 0; x < task.inputs[0].shape[2] && covers(window.y, y, at[1]); ++x)
                    if (const Shape place{at[0], y, x, at[3]};
                        covers(window.x, x, at[2]) &&
                        (!goesToMaxima(task) || arena.loadAt(task.inputs[1], place) == own))
                        sum += arena.loadAt(task.inputs[0], place);
            return static_cast<float>(sum);
        };
    }

    bool takesEpilogue() const override { return true; }
    CheckRules checkRules(const Task& /*task*/) const override { return {1}; }

    void adjustSeeds(const Task& task, HostArena& arena, std::minstd_rand& random) const override {
        const Shape& image = task.outputs[0].shape;
        const Window& window = task.as<WindowSpread>()->window;
        const auto drawn = [&](const WindowAxis& axis, int number, int size) {
            return std::clamp(axis.inputPosition(number, static_cast<int>(random() % axis.size)), 0, size - 1);
        };
        const Shape& windows = task.inputs[0].shape;
        for (int index = 0; goesToMaxima(task) && index < task.inputs[1].span(); ++index) {
            const int y = drawn(window.y, index / windows[3] / windows[2] % windows[1], image[1]);
            const int x = drawn(window.x, index / windows[3] % windows[2], image[2]);
            arena.floats(task.inputs[1])[index] = static_cast<float>(y * image[2] + x);
        }
    }
};

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const Task& task = job.task();
    const auto fits = [&](int width) {
        return task.inputs[0].holdsVectors(width) && task.inputs[task.ownInputCount() - 1].holdsVectors(width) &&
               Elements::inOrder(task).holdVectors(width);
    };
    return streamingConfigurations(job, widestVector(traits, fits), traits);
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Window& window = task.as<WindowSpread>()->window;
    const Shape& image = task.outputs[0].shape;
    const Shape& windows = task.inputs[0].shape;
    const int vector = tunables["VECTOR"];
    const Elements elements = Elements::inOrder(task);
    const auto axisOf = [&](const WindowAxis& axis, int index) {
        return SpreadAxis{axis.size, axis.padding, windows[index], divisorOf(axis.stride), divisorOf(image[index])};
    };
    const SpreadArguments arguments{task.inputs[0].offset,
                                    task.inputs[task.ownInputCount() - 1].offset,
                                    static_cast<int>(elementCount(image) / vector),
                                    divisorOf(image[3] / vector),
                                    axisOf(window.y, 1),
                                    axisOf(window.x, 2),
                                    elements.arguments(vector)};
    Defines defines{{"GROUP_SIZE", plainGroupSize(traits)}, {"TO_MAXIMA", goesToMaxima(task)}};
    defines.add(tunables).add(elements.defines(vector));
    return {{launchOf({"window_spread", defines}, arguments.count, {Arena(), Arena(), byValue(arguments)},
                      pathsOfWindow(window, image, windows).add(elements.codePaths()))
                 .chainable()}};
}

} // namespace

const Definition& WindowSpread::definition() {
    static const WindowSpreadDefinition definition;
    return definition;
}

std::vector<Family> WindowSpread::families() {
    return {{"window_spread", offer, recipe}};
}

} // namespace cv::ocl4dnn_ext::training
