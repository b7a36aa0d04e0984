// Softmax and Normalize, the two families on lines.h.
#include "compiler/arguments.hpp"
#include "compiler/cost_model.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

LineArguments linesOf(const Task& task) {
    const auto* softmax = task.as<Softmax>();
    const auto* normalize = task.as<Normalize>();
    const Shape& shape = task.inputs[0].shape;
    const size_t end = (softmax ? softmax->axis : normalize->lastAxis) + 1;
    LineArguments arguments{task.inputs[0].offset, task.outputs[0].offset};
    arguments.length = elementCount(shape, softmax ? softmax->axis : normalize->firstAxis, end);
    arguments.lines = static_cast<int>(elementCount(shape) / arguments.length);
    arguments.stride = divisorOf(elementCount(shape, end, shape.size()));
    return arguments;
}

int groupSizeFor(const Defines& tunables, const DeviceTraits& traits) {
    return tunables["LANES"] != 0 ? tunables["LANES"] : std::max(tunables["TEAM"], plainGroupSize(traits));
}

double estimate(const LineArguments& lines, const Defines& tunables, const DeviceTraits& traits) {
    const int team = tunables["TEAM"];
    Workload workload;
    workload.groupSize = groupSizeFor(tunables, traits);
    workload.workGroups = std::ceil(1.0 * lines.lines * team / workload.groupSize);
    workload.meanTurns = workload.mostTurns = divideRoundingUp(lines.length, team);
    // Neighbouring work-items should read neighbouring elements.
    const bool isScattered = lines.stride.value == 1 ? team < 4 : team > 8;
    workload.perTurn = {50, 0.6, isScattered && !traits.isCpu ? 40.0 : 8.0};
    workload.once = {40 + std::log2(team) * (tunables["LANES"] != 0 ? 8 : 30), 1};
    return estimateMicroseconds(workload, traits);
}

std::vector<Proposal> propose(const Job& job, const DeviceTraits& traits) {
    const LineArguments lines = linesOf(job.task());
    std::vector<Proposal> proposals;
    const auto add = [&](const Defines& tunables) {
        proposals.push_back({tunables, estimate(lines, tunables, traits)});
    };
    for (const int team : {1, 4, 8, 32, 256})
        if (team == 1 || (team < 2 * lines.length && team <= traits.largestGroup))
            add({{"TEAM", team}});
    if (traits.subgroups)
        add({{"TEAM", traits.subgroups.width}, {"LANES", traits.subgroups.width}});
    return proposals;
}

Launch launchOverLines(const Job& job, ProgramSource program, const LineArguments& lines, const DeviceTraits& traits) {
    const int team = program.defines["TEAM"];
    program.defines.add({{"GROUP_SIZE", groupSizeFor(program.defines, traits)},
                         {"INPUT_HALF", job.task().inputs[0].isHalf},
                         {"OUTPUT_HALF", job.task().outputs[0].isHalf}});
    if (program.defines["LANES"] != 0)
        program.defines.add(definesFor(traits.subgroups));
    return launchOf(std::move(program), std::int64_t{lines.lines} * team, {Arena(), Arena(), byValue(lines)});
}

Recipe softmaxRecipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Defines defines = Defines(tunables).add({{"LOGARITHMIC", job.as<Softmax>()->logarithmic}});
    return {{launchOverLines(job, {"softmax", defines}, linesOf(job.task()), traits)}};
}

Recipe normalizeRecipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Normalize& normalize = *job.as<Normalize>();
    LineArguments lines = linesOf(job.task());
    lines.scales = divisorOf(static_cast<int>(normalize.scales.size()));
    lines.power = normalize.power;
    lines.epsilon = normalize.epsilon;
    const Defines defines = Defines(tunables).add({{"EUCLIDEAN", normalize.power == 2}});
    Launch launch = launchOverLines(job, {"normalize_lines", defines}, lines, traits);
    launch.arguments.emplace_back(tableOf(bytesOf(normalize.scales.data(), normalize.scales.size())));
    return {{std::move(launch)}};
}

template <typename Kind>
std::vector<Proposal> proposeIf(const Job& job, const DeviceTraits& traits) {
    return job.as<Kind>() ? propose(job, traits) : std::vector<Proposal>();
}

} // namespace

Family softmaxFamily() {
    return {"softmax", proposeIf<Softmax>, softmaxRecipe};
}

Family normalizeFamily() {
    return {"normalize", proposeIf<Normalize>, normalizeRecipe};
}

} // namespace cv::ocl4dnn_ext
