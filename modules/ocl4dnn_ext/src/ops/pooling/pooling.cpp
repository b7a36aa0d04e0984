#include "compiler/arguments.hpp"
#include "compiler/cost_model.hpp"

namespace cv::ocl4dnn_ext {
namespace {

int outputVectors(const Job& job, int vector) {
    return static_cast<int>(elementCount(job.task().outputs[0].shape) / vector);
}

std::vector<Proposal> propose(const Job& job, const DeviceTraits& traits) {
    const auto* pooling = job.as<Pooling>();
    if (!pooling)
        return {};
    const Task& task = job.task();
    const bool givesIndex = pooling->kind == Pooling::IndexOfMaximum;
    const int vector = widestVector(traits, [&](int width) {
        return !givesIndex && task.inputs[0].holdsVectors(width) && task.outputs[0].holdsVectors(width);
    });
    std::vector<Proposal> proposals;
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
        proposals.push_back({{{"VECTOR", vector}, {"WINDOW_SPLIT", split}}, estimateMicroseconds(workload, traits)});
    }
    if (vector > 1)
        proposals.push_back({{{"VECTOR", 1}, {"WINDOW_SPLIT", 1}}, lastResort});
    return proposals;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Pooling& pooling = *job.as<Pooling>();
    const Operand& input = job.task().inputs[0];
    const Operand& output = job.task().outputs[0];
    const Window& window = pooling.window;
    PoolingArguments arguments{};
    arguments.window = windowLayoutOf(window, input, output.shape);
    arguments.output = pixelLayoutOf(output);
    arguments.vectors = divisorOf(output.shape[3] / tunables["VECTOR"]);
    arguments.count = outputVectors(job, tunables["VECTOR"]);
    arguments.countedTop = pooling.countsPadding ? -window.y.padding : 0;
    arguments.countedLeft = pooling.countsPadding ? -window.x.padding : 0;
    arguments.countedBottom = input.shape[1] + (pooling.countsPadding ? pooling.paddingBottom : 0);
    arguments.countedRight = input.shape[2] + (pooling.countsPadding ? pooling.paddingRight : 0);

    ProgramSource program{"pooling", tunables};
    program.defines.add({{"GROUP_SIZE", plainGroupSize(traits)},
                         {"POOLING", pooling.kind},
                         {"INPUT_HALF", input.isHalf},
                         {"OUTPUT_HALF", output.isHalf}});
    if (!traits.isCpu && window.taps() <= 9)
        program.defines.add({{"FIXED_HEIGHT", window.y.size}, {"FIXED_WIDTH", window.x.size}});
    return {{launchOf(std::move(program), std::int64_t{arguments.count} * tunables["WINDOW_SPLIT"],
                      {Arena(), Arena(), byValue(arguments)})}};
}

} // namespace

Family poolingFamily() {
    return {"pooling", propose, recipe};
}

} // namespace cv::ocl4dnn_ext
