#include "compiler/cost_model.hpp"
#include "ops/elementwise/elements.hpp"
#include "ops/registration.hpp"
#include "ops/window/window_layout.hpp"
#include "pooling.hpp"

#include <cmath>

namespace cv::ocl4dnn_ext {
namespace {

#include "pooling_arguments.h"

int outputVectors(const Job& job, int vector) {
    return static_cast<int>(elementCount(job.task().outputs[0].shape) / vector);
}

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const auto* pooling = job.as<Pooling>();
    const Task& task = job.task();
    const Elements elements = Elements::inOrder(task);
    if (!elements.fit())
        return {};
    const bool givesIndex = pooling->kind == Pooling::IndexOfMaximum;
    const int vector = widestVector(traits, [&](int width) {
        return !givesIndex && task.inputs[0].holdsVectors(width) && elements.holdVectors(width);
    });
    std::vector<Configuration> offered;
    for (const int split : {1, 8, 32}) {
        if (split > 1 &&
            (givesIndex || traits.isCpu || 2 * split > pooling->window.taps() || split > traits.largestGroup))
            break;
        Workload workload;
        workload.groupSize = plainGroupSize(traits);
        workload.workGroups = std::ceil(1.0 * outputVectors(job, vector) * split / workload.groupSize);
        workload.meanTurns = workload.mostTurns = divideRoundingUp(pooling->window.taps(), split);
        workload.perTurn = {20, 0.25, 4.0 * vector};
        workload.once = {60.0 + 6 * split, 1};
        offered.push_back({{{"VECTOR", vector}, {"WINDOW_SPLIT", split}}, estimateMicroseconds(workload, traits)});
    }
    if (vector > 1)
        offered.push_back({{{"VECTOR", 1}, {"WINDOW_SPLIT", 1}}, lastResort});
    return offered;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Pooling& pooling = *job.as<Pooling>();
    const Operand& input = job.task().inputs[0];
    const Operand& output = job.task().outputs[0];
    const Window& window = pooling.window;
    const Elements elements = Elements::inOrder(job.task());
    PoolingArguments arguments{};
    arguments.window = windowLayoutOf(window, input, output.shape);
    arguments.elements = elements.arguments(tunables["VECTOR"]);
    arguments.vectors = divisorOf(output.shape[3] / tunables["VECTOR"]);
    arguments.count = outputVectors(job, tunables["VECTOR"]);
    arguments.countedTop = pooling.countsPadding ? -window.y.padding : 0;
    arguments.countedLeft = pooling.countsPadding ? -window.x.padding : 0;
    arguments.countedBottom = input.shape[1] + (pooling.countsPadding ? pooling.paddingBottom : 0);
    arguments.countedRight = input.shape[2] + (pooling.countsPadding ? pooling.paddingRight : 0);

    ProgramSource program{"pooling", tunables};
    program.defines.add(
        {{"GROUP_SIZE", plainGroupSize(traits)}, {"POOLING", pooling.kind}, {"INPUT_HALF", input.isHalf()}});
    program.defines.add(elements.defines(tunables["VECTOR"]));
    if (!traits.isCpu && window.taps() <= 9)
        program.defines.add({{"FIXED_HEIGHT", window.y.size}, {"FIXED_WIDTH", window.x.size}});
    // The loop over taps is unrolled four times.
    const int turns = divideRoundingUp(window.taps(), tunables["WINDOW_SPLIT"]);
    const auto missesInput = [&](const WindowAxis& axis, int index) {
        return axis.padding >= axis.size || axis.inputPosition(output.shape[index] - 1, 0) >= input.shape[index];
    };
    CodePaths paths{{"empty window", missesInput(window.y, 1) || missesInput(window.x, 2)},
                    {"counted padding", pooling.countsPadding},
                    {"unrolled turns", turns >= 4},
                    {"further turns", turns % 4 != 0}};
    paths.add(pathsOfWindow(window, input.shape, output.shape)).add(elements.codePaths());
    return {{launchOf(std::move(program), std::int64_t{arguments.count} * tunables["WINDOW_SPLIT"],
                      {Arena(), Arena(), byValue(arguments)}, paths)
                 .chainable()}};
}

} // namespace

Registration poolingRegistration() {
    return {&Pooling::definition(), {{"pooling", offer, recipe}}};
}

} // namespace cv::ocl4dnn_ext
