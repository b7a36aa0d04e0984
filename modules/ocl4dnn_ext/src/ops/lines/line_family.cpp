#include "line_family.hpp"

#include "compiler/cost_model.hpp"
#include "ops/elementwise/elements.hpp"

#include <algorithm>
#include <cmath>

namespace cv::ocl4dnn_ext {
namespace {

#include "line_arguments.h"

LineArguments linesOf(const Task& task, const AxisRange& axes) {
    const Shape& shape = task.inputs[0].shape;
    const int length = axes.lengthIn(shape);
    return {task.inputs[0].offset, static_cast<int>(elementCount(shape) / length), length,
            divisorOf(axes.strideIn(shape))};
}

bool isInterleaved(const LineArguments& lines, const Defines& tunables) {
    return lines.stride.value > 1 && tunables["TEAM"] > 1 && tunables["LANES"] == 0;
}

int groupSizeFor(const LineArguments& lines, const Defines& tunables, const DeviceTraits& traits) {
    const int team = tunables["TEAM"];
    // Eight lines fill the least that memory delivers at once.
    if (isInterleaved(lines, tunables) && !traits.isCpu && 8 * team <= std::min(traits.largestGroup, 256))
        return std::max(8 * team, plainGroupSize(traits));
    // Other drivers are only known to make one subgroup of a work-group that has its size.
    const bool isOneSubgroup = tunables["LANES"] != 0 && traits.subgroups.variant != SubgroupVariant::Nvidia;
    return isOneSubgroup ? team : std::max(team, plainGroupSize(traits));
}

double estimate(const LineArguments& lines, const Defines& tunables, const DeviceTraits& traits) {
    const int team = tunables["TEAM"];
    Workload workload;
    workload.groupSize = groupSizeFor(lines, tunables, traits);
    workload.workGroups = std::ceil(1.0 * lines.lines * team / workload.groupSize);
    workload.meanTurns = workload.mostTurns = divideRoundingUp(lines.length, team);
    // Neighbouring work-items should read neighbouring elements.
    const bool isScattered = (lines.stride.value == 1 ? team : workload.groupSize / team) < 4;
    workload.perTurn = {50, 1.5, isScattered && !traits.isCpu ? 40.0 : 8.0};
    workload.once = {40 + std::log2(team) * (tunables["LANES"] != 0 ? 8 : 30), 1};
    if (const int held = tunables["HELD"]; held > 0) {
        workload.registers = 24 + 4 * held;
        // Beyond a dozen, Intel's compiler keeps each element's addresses too.
        workload.mostRegisters = held > 12 ? 24 + 8 * held : 0;
        workload.meanTurns = workload.mostTurns = held;
        workload.perTurn.waits = 0;
        // None of its code runs twice, so it also waits for its instructions.
        workload.once.waits = 1 + held * held / 64.0;
    }
    return estimateMicroseconds(workload, traits);
}

std::vector<Configuration> offer(const Task& task, const LineKernel& kernel, const DeviceTraits& traits) {
    if (!Elements::inOrder(task).fit())
        return {};
    const LineArguments lines = linesOf(task, kernel.axes);
    std::vector<Configuration> offered;
    const auto add = [&](Defines tunables) {
        offered.push_back({tunables, estimate(lines, tunables, traits)});
        // Only a few counts, since each is a program.
        const int turns = divideRoundingUp(lines.length, tunables["TEAM"]);
        if (traits.isCpu || turns < 2 || turns > 24)
            return;
        tunables.add({{"HELD", roundUp(turns, turns <= 16 ? 4 : 8)}});
        offered.push_back({tunables, estimate(lines, tunables, traits)});
    };
    for (const int team : {1, 4, 8, 32, 256})
        if (team == 1 || (team < 2 * lines.length && team <= traits.largestGroup))
            add({{"TEAM", team}});
    if (traits.subgroups)
        add({{"TEAM", traits.subgroups.width}, {"LANES", traits.subgroups.width}});
    return offered;
}

Recipe recipe(const Task& task, LineKernel kernel, const Defines& tunables, const DeviceTraits& traits) {
    const Elements elements = Elements::inOrder(task);
    LineArguments lines = linesOf(task, kernel.axes);
    lines.elements = elements.arguments(1);
    const int team = tunables["TEAM"];
    ProgramSource program{kernel.program, tunables};
    program.defines.add(kernel.defines)
        .add({{"GROUP_SIZE", groupSizeFor(lines, tunables, traits)},
              {"INTERLEAVED", isInterleaved(lines, tunables)},
              {"INPUT_TYPE", typeCodeOf(task.inputs[0])}});
    program.defines.add(elements.defines(1));
    if (tunables["LANES"] != 0)
        program.defines.add(definesFor(traits.subgroups));
    kernel.arguments.insert(kernel.arguments.begin(), {Arena(), Arena(), byValue(lines)});
    const CodePaths paths{{"lines", lines.lines > 1},
                          {"strided lines", lines.stride.value > 1},
                          {"turns", lines.length > team},
                          {"last held turn", lines.length > (tunables["HELD"] - 1) * team},
                          {"runs", lines.length > SUMMED_RUN * team},
                          {"partial turn", lines.length % team != 0}};
    return {{launchOf(std::move(program), std::int64_t{lines.lines} * team, std::move(kernel.arguments),
                      elements.codePaths().add(paths))
                 .chainable(24 + 4 * tunables["HELD"])}};
}

} // namespace

Family lineFamily(const std::string& name, LineKernel (*kernelOf)(const Task&)) {
    return {name,
            [=](const Job& job, const DeviceTraits& traits) { return offer(job.task(), kernelOf(job.task()), traits); },
            [=](const Job& job, const Defines& tunables, const DeviceTraits& traits) {
                return recipe(job.task(), kernelOf(job.task()), tunables, traits);
            }};
}

} // namespace cv::ocl4dnn_ext
