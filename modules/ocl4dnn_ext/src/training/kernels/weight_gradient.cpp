#include "compiler/cost_model.hpp"
#include "graph/host_arena.hpp"
#include "operations.hpp"
#include "ops/window/window_layout.hpp"

#include <cmath>

namespace cv::ocl4dnn_ext::training {
namespace {

#include "training_arguments.h"

int rowsOf(const Task& task) {
    return elementCount(task.inputs[1].shape, 0, 3);
}

int partRowsOf(const Task& task) {
    return divideRoundingUp(rowsOf(task), task.outputs[0].shape[0]);
}

class WeightGradientDefinition final : public Definition {
    std::string describe(const Task& task) const override {
        const WeightGradient& own = *task.as<WeightGradient>();
        return "weight_gradient " + ocl4dnn_ext::describe(own.window) + " groups " + std::to_string(own.groups);
    }

    ElementFunction reference(const Task& task, const HostArena& arena) const override {
        return [&](size_t /*output*/, const Shape& at) {
            const auto& [window, groups] = *task.as<WeightGradient>();
            const Operand& image = task.inputs[0];
            const Operand& gradient = task.inputs[1];
            const int channel = at[3] / (gradient.shape[3] / groups) * (image.shape[3] / groups) + at[2];
            double sum = 0;
            for (int row = at[0] * partRowsOf(task); row < std::min((at[0] + 1) * partRowsOf(task), rowsOf(task));
                 ++row) {
                const Shape pixel = coordinatesOf(std::int64_t{row} * gradient.shape[3] + at[3], gradient.shape);
                const int y = window.y.inputPosition(pixel[1], at[1] / window.x.size);
                const int x = window.x.inputPosition(pixel[2], at[1] % window.x.size);
                if (y >= 0 && y < image.shape[1] && x >= 0 && x < image.shape[2])
                    sum += double{arena.loadAt(image, {pixel[0], y, x, channel})} * arena.loadAt(gradient, pixel);
            }
            return static_cast<float>(sum);
        };
    }

    double arithmeticOf(const Task& task) const override { return 2.0 * partRowsOf(task); }
    bool accepts(const Operand& view, Use use) const override { return use == Use::FirstInput || view.isDense(); }
    CheckRules checkRules(const Task& task) const override {
        return {std::sqrt(static_cast<float>(partRowsOf(task))) / 4};
    }
};

WeightGradientArguments argumentsOf(const Task& task, const Defines& tunables) {
    const WeightGradient& own = *task.as<WeightGradient>();
    const Shape& output = task.outputs[0].shape;
    const int depth = output[1] * output[2];
    const int vectors = output[3] / tunables["VECTOR"];
    const int blocks = divideRoundingUp(depth, tunables["LOADS"] * tunables["CHANNEL_VECTOR"]);
    return {windowLayoutOf(own.window, task.inputs[0], task.inputs[1].shape),
            task.inputs[1].offset,
            task.outputs[0].offset,
            rowsOf(task),
            partRowsOf(task),
            depth,
            output[3],
            output[0] * blocks * vectors,
            divisorOf(output[2]),
            divisorOf(vectors),
            divisorOf(vectors / own.groups),
            divisorOf(blocks)};
}

Workload workloadOf(const Task& task, const Defines& tunables, const DeviceTraits& traits) {
    const int loads = tunables["LOADS"];
    const int depths = loads * tunables["CHANNEL_VECTOR"];
    const int sums = depths * (traits.isCpu ? 1 : tunables["VECTOR"]);
    Workload workload;
    workload.groupSize = plainGroupSize(traits);
    workload.workGroups = divideRoundingUp(argumentsOf(task, tunables).count, workload.groupSize);
    workload.registers = 24 + sums + 3 * loads + 2 * (depths + tunables["VECTOR"]);
    workload.meanTurns = workload.mostTurns = partRowsOf(task);
    workload.perTurn = {20.0 + sums + depths + 8 * loads, 0.4, 2.0 * (depths + tunables["VECTOR"])};
    workload.once = {40.0 * loads + 8 * sums, 1, 4.0 * depths * tunables["VECTOR"]};
    return workload;
}

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Shape& output = task.outputs[0].shape;
    const int channelVector = task.inputs[0].holdsVectors(4) && output[2] % 4 == 0 ? 4 : 1;
    std::vector<Configuration> offered{{{{"VECTOR", 1}, {"CHANNEL_VECTOR", 1}, {"LOADS", 1}}, lastResort}};
    for (const int vector : {1, 4, 8, 16}) {
        if (vector > std::max(traits.vectorWidth, 8) || output[3] / task.as<WeightGradient>()->groups % vector != 0 ||
            (vector > 1 && !(task.inputs[1].holdsVectors(vector) && task.outputs[0].holdsVectors(vector))))
            continue;
        for (const int depths : {4, 8}) {
            const Defines tunables{
                {"VECTOR", vector}, {"CHANNEL_VECTOR", channelVector}, {"LOADS", depths / channelVector}};
            if (const Workload workload = workloadOf(task, tunables, traits); fitsOn(traits, workload))
                offered.push_back({tunables, estimateMicroseconds(workload, traits)});
        }
    }
    return offered;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Task& task = job.task();
    const WeightGradientArguments arguments = argumentsOf(task, tunables);
    CodePaths paths{{"groups", task.as<WeightGradient>()->groups > 1},
                    {"partial block", arguments.depth % (tunables["LOADS"] * tunables["CHANNEL_VECTOR"]) != 0},
                    {"partial part", arguments.rows % arguments.partRows != 0},
                    {"odd rows", arguments.partRows % 2 != 0}};
    paths.add(pathsOfWindow(task.as<WeightGradient>()->window, task.inputs[0].shape, task.inputs[1].shape));
    return {{launchOf({"weight_gradient", Defines{{"GROUP_SIZE", plainGroupSize(traits)}}.add(tunables)},
                      arguments.count, {Arena(), Arena(), byValue(arguments)}, paths)
                 .chainable(workloadOf(task, tunables, traits).registers)}};
}

} // namespace

const Definition& WeightGradient::definition() {
    static const WeightGradientDefinition definition;
    return definition;
}

std::vector<Family> WeightGradient::families() {
    return {{"weight_gradient", offer, recipe}};
}

} // namespace cv::ocl4dnn_ext::training
