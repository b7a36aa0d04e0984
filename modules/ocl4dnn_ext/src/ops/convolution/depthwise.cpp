#include "convolution_kernels.hpp"

namespace cv::ocl4dnn_ext {
namespace {

int patchSize(const WindowAxis& axis, int block) {
    return (block - 1) * axis.stride + (axis.size - 1) * axis.dilation + 1;
}

Blocks blocksFor(const Job& job, const Defines& tunables) {
    const Shape& output = job.task().outputs[0].shape;
    return blocksOf(output, job.as<Convolution>()->columns(), tunables["VECTOR"], tunables["BLOCK_HEIGHT"],
                    tunables["BLOCK_WIDTH"]);
}

int splitOf(const Defines& tunables) {
    return std::max(tunables["WINDOW_SPLIT"], 1);
}

int groupSizeFor(const Defines& tunables, const DeviceTraits& traits) {
    return tunables["LANES"] != 0 ? tunables["LANES"] : plainGroupSize(traits);
}

double estimate(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Window& window = job.as<Convolution>()->window;
    const int vector = tunables["VECTOR"];
    const int outputs = tunables["BLOCK_HEIGHT"] * tunables["BLOCK_WIDTH"];
    const int split = splitOf(tunables);
    const int lines = divideRoundingUp(patchSize(window.y, tunables["BLOCK_HEIGHT"]), split);
    const int taps = split > 1 ? lines * window.x.size : window.taps();
    const int loads = lines * patchSize(window.x, tunables["BLOCK_WIDTH"]);
    const int width = traits.isCpu ? 1 : vector;
    Workload workload;
    workload.groupSize = groupSizeFor(tunables, traits);
    workload.workGroups = divideRoundingUp(blocksFor(job, tunables).count, workload.groupSize / split);
    workload.localBytes = split > 1 ? sizeof(float) * vector * outputs * workload.groupSize : 0;
    workload.registers = std::min(24 + vector * (outputs + loads), 128);
    // A load in flight holds at least its value and whether it lies in the padding.
    workload.mostRegisters = 24 + std::max(vector, 2) * (outputs + loads);
    workload.once = {60.0 + loads * (6 + width) + taps * (2 + outputs * width) + outputs * (10 + 5 * width), 3,
                     1.0 * job.task().inputs[0].elementBytes() * vector * (loads / 2.0 + outputs)};
    // None of its code runs twice, so a work-item also waits for its instructions, a cache line at a time.
    workload.once.waits = split > 1 ? 3 : std::max(workload.once.instructions / 60 - 1, workload.once.waits);
    return estimateMicroseconds(workload, traits);
}

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const auto* convolution = job.as<Convolution>();
    const Operand& input = job.task().inputs[0];
    if (!convolution->isDepthwise(input.shape) || convolution->weights.empty())
        return {};
    const int vector = widestVector(traits, [&](int width) { return input.holdsVectors(width); });
    // The kernel unrolls over its whole patch.
    constexpr int largestPatch = 81;
    std::vector<Configuration> offered;
    for (const auto& [height, width] : {std::pair(1, 1), {1, 2}, {2, 2}, {1, 4}, {2, 4}}) {
        if (patchSize(convolution->window.y, height) * patchSize(convolution->window.x, width) > largestPatch)
            continue;
        const auto add = [&, block = Defines{{"BLOCK_HEIGHT", height}, {"BLOCK_WIDTH", width}}](const Defines& more) {
            const Defines tunables = Defines(block).add(more);
            offered.push_back({tunables, estimate(job, tunables, traits)});
        };
        add({{"VECTOR", vector}});
        if (traits.subgroups && input.strides[3] == 1 && input.shape[3] % traits.subgroups.width == 0 && height == 2)
            add({{"VECTOR", 1}, {"LANES", traits.subgroups.width}});
    }
    constexpr int fewestLinesToSplit = 5;
    constexpr int longestLine = 16;
    for (const int width : {2, 4, 8}) {
        const Defines tunables{{"BLOCK_HEIGHT", 1}, {"BLOCK_WIDTH", width}, {"VECTOR", vector}, {"WINDOW_SPLIT", 8}};
        if (!traits.isCpu && convolution->window.y.size >= fewestLinesToSplit &&
            patchSize(convolution->window.x, width) <= longestLine)
            offered.push_back({tunables, estimate(job, tunables, traits)});
    }
    return offered;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Convolution& convolution = *task.as<Convolution>();
    const Window& window = convolution.window;
    ProgramSource program{splitOf(tunables) > 1 ? "depthwise_split" : "depthwise", tunables};
    if (tunables["LANES"] != 0)
        program.defines.add(definesFor(traits.subgroups));
    const Products products = productsOfConvolution(job);
    program.defines.add(epilogueDefines(products, tunables["VECTOR"], true));
    program.defines.add({{"GROUP_SIZE", groupSizeFor(tunables, traits)},
                         {"INPUT_HALF", task.inputs[0].isHalf()},
                         {"FIXED_HEIGHT", window.y.size},
                         {"FIXED_WIDTH", window.x.size},
                         {"STRIDE_Y", window.y.stride},
                         {"STRIDE_X", window.x.stride},
                         {"DILATION_Y", window.y.dilation},
                         {"DILATION_X", window.x.dilation}});
    const Blocks blocks = blocksFor(job, tunables);
    const Shape& output = task.outputs[0].shape;
    const CodePaths paths = pathsOfWindow(window, task.inputs[0].shape, output)
                                .add(pathsOfBlocks(output, tunables["BLOCK_HEIGHT"], tunables["BLOCK_WIDTH"]))
                                .add(pathsOfEpilogue(products[0]));
    return {{launchOf(std::move(program), std::int64_t{blocks.count} * splitOf(tunables),
                      {Arena(), Arena(), filterOf(convolution.weights, convolution.bias),
                       byValue(windowLayoutOf(window, task.inputs[0], output)),
                       byValue(epilogueOf(products, 0, window.taps() * convolution.columns())), byValue(blocks)},
                      paths)
                 .chainable()}};
}

} // namespace

Family depthwiseFamily() {
    return {"depthwise", offer, recipe};
}

} // namespace cv::ocl4dnn_ext
