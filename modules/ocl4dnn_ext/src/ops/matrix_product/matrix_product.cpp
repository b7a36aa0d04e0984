// Products of two tensors. A product with constant weights is a Convolution instead.
#include "compiler/cost_model.hpp"
#include "compiler/layer_arguments.hpp"

namespace cv::ocl4dnn_ext {
namespace {

constexpr int depthStep = 16;

int tileOf(const Defines& tunables) {
    return tunables["SIDE"] * tunables["BLOCK"];
}

std::int64_t workGroupsFor(const Shape& output, int tile) {
    return std::int64_t{output[0]} * output[1] * divideRoundingUp(output[2], tile) * divideRoundingUp(output[3], tile);
}

Workload workloadOf(const Task& task, const Defines& tunables) {
    const int block = tunables["BLOCK"];
    const int tile = tileOf(tunables);
    Workload workload;
    workload.workGroups = static_cast<double>(workGroupsFor(task.outputs[0].shape, tile));
    workload.groupSize = tunables["SIDE"] * tunables["SIDE"];
    workload.registers = 32 + block * (block + 2);
    workload.localBytes = sizeof(float) * 2 * depthStep * (tile + 1);
    const double loads = 2.0 * depthStep * tile / workload.groupSize;
    workload.perTurn = {15 * loads + depthStep * block * (block + 2), 2, 4 * loads};
    workload.once = {60.0 + 8 * block * block, 1, 4.0 * block * block};
    workload.meanTurns = workload.mostTurns = divideRoundingUp(task.inputs[0].shape[3], depthStep);
    return workload;
}

std::vector<Proposal> propose(const Job& job, const DeviceTraits& traits) {
    if (!job.as<MatrixProduct>())
        return {};
    std::vector<Proposal> proposals{{{{"SIDE", 1}, {"BLOCK", 1}}, lastResort}};
    using Shapes = std::vector<std::pair<int, int>>;
    for (const auto& [side, block] :
         traits.isCpu ? Shapes{{1, 8}} : Shapes{{8, 1}, {8, 4}, {16, 1}, {16, 2}, {16, 4}}) {
        const Defines tunables{{"SIDE", side}, {"BLOCK", block}};
        if (const Workload workload = workloadOf(job.task(), tunables); fitsOn(traits, workload))
            proposals.push_back({tunables, estimateMicroseconds(workload, traits)});
    }
    return proposals;
}

MatrixLayout layoutOf(const Operand& operand) {
    const auto stride = [&](size_t axis) { return operand.shape[axis] == 1 ? 0 : operand.strides[axis]; };
    return {operand.offset, stride(0), stride(1), stride(2), stride(3)};
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& /*traits*/) {
    const Operand& left = job.task().inputs[0];
    const Operand& right = job.task().inputs[1];
    const Operand& output = job.task().outputs[0];
    const int tile = tileOf(tunables);
    MatrixProductArguments arguments{layoutOf(left), layoutOf(right), layoutOf(output)};
    arguments.rows = output.shape[2];
    arguments.columns = output.shape[3];
    arguments.depth = left.shape[3];
    arguments.columnTiles = divisorOf(divideRoundingUp(arguments.columns, tile));
    arguments.rowTiles = divisorOf(divideRoundingUp(arguments.rows, tile));
    arguments.inner = divisorOf(output.shape[1]);

    ProgramSource program{"matrix_product", tunables};
    program.defines.add({{"GROUP_SIZE", tunables["SIDE"] * tunables["SIDE"]},
                         {"LEFT_HALF", left.isHalf},
                         {"RIGHT_HALF", right.isHalf},
                         {"OUTPUT_HALF", output.isHalf}});
    return {{{std::move(program), workGroupsFor(output.shape, tile), {Arena(), Arena(), byValue(arguments)}}}};
}

} // namespace

Family matrixProductFamily() {
    return {"matrix_product", propose, recipe};
}

} // namespace cv::ocl4dnn_ext
