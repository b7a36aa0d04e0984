#include "attention.hpp"
#include "compiler/cost_model.hpp"
#include "compiler/launch.hpp"
#include "ops/elementwise/expression_code.hpp"
#include "ops/registration.hpp"

namespace cv::ocl4dnn_ext {
namespace {

#include "attention_arguments.h"

int teamFor(const Task& task) {
    int team = 1;
    while (4 * team < task.outputs[0].shape[3])
        team *= 2;
    return team;
}

int queryTilesOf(const Task& task, int vectors) {
    return divideRoundingUp(task.outputs[0].shape[2], 4 * vectors);
}

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const Task& task = job.task();
    const int team = teamFor(task);
    const int depth = roundUp(task.inputs[0].shape[3], 4);
    std::vector<Configuration> offered;
    for (const int vectors : {1, 2}) {
        for (const int size : traits.isCpu ? Shape{team} : Shape{64, 128, 256}) {
            Workload workload;
            workload.workGroups = 1.0 * elementCount(task.outputs[0].shape, 0, 2) * queryTilesOf(task, vectors);
            workload.groupSize = size;
            workload.registers = 32 + 32 * vectors;
            workload.localBytes = size_t{16} * vectors * (depth + 2 * size);
            workload.meanTurns = workload.mostTurns = divideRoundingUp(task.inputs[2].shape[2], size);
            workload.perTurn = {vectors * (6.0 * depth + 28 * team + 120) + 2 * depth + 8 * team, 1 + team / 8.0,
                                4.0 * depth + 16 * team};
            workload.once = {vectors * (100.0 + 40.0 * size / team), 2};
            if (size >= team && fitsOn(traits, workload))
                offered.push_back(
                    {{{"QUERY_VECTORS", vectors}, {"GROUP_SIZE", size}}, estimateMicroseconds(workload, traits)});
        }
    }
    return offered;
}

MatrixLayout layoutOf(const Operand& matrices) {
    const Shape strides = broadcastStrides(matrices.shape, matrices.strides);
    return {matrices.offset, strides[0], strides[1], strides[2], strides[3]};
}

Access accessAlong(Operand matrices, size_t axis) {
    std::swap(matrices.shape[axis], matrices.shape.back());
    std::swap(matrices.strides[axis], matrices.strides.back());
    return matrices.holdsVectors(4) ? ADJACENT : SCATTERED;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& /*traits*/) {
    const Task& task = job.task();
    const Attention& attention = *task.as<Attention>();
    const Shape& output = task.outputs[0].shape;
    const int keys = task.inputs[2].shape[2];
    const int depth = task.inputs[0].shape[3];
    const int tiles = queryTilesOf(task, tunables["QUERY_VECTORS"]);
    CodePaths paths{{"turns", keys > tunables["GROUP_SIZE"]},
                    {"partial turn", keys % tunables["GROUP_SIZE"] != 0},
                    {"partial tile", output[2] % (4 * tunables["QUERY_VECTORS"]) != 0},
                    {"partial depth", depth % 4 != 0},
                    {"partial team", output[3] != 4 * teamFor(task)}};

    std::vector<StridedTensor> sides;
    std::vector<SideAccess> accesses;
    for (size_t input = 3; input < task.inputs.size(); ++input) {
        const MatrixLayout side = layoutOf(task.inputs[input]);
        sides.push_back({{side.offset, {side.rowStride, side.columnStride, side.headStride, side.imageStride}}});
        accesses.push_back({task.inputs[input].type, side.rowStride == 0 ? REPEATED : SCATTERED});
        for (int axis = 0; axis < 4; ++axis)
            paths.add({{"side " + toText({static_cast<int>(input), axis}), task.inputs[input].shape[axis] > 1}});
    }
    const AttentionArguments arguments{layoutOf(task.inputs[0]),
                                       layoutOf(task.inputs[1]),
                                       layoutOf(task.inputs[2]),
                                       layoutOf(task.outputs[0]),
                                       output[2],
                                       keys,
                                       depth,
                                       output[3],
                                       divisorOf(tiles),
                                       divisorOf(output[1]),
                                       attention.forgivesEmptyRows,
                                       argumentsOf(attention.scoring, sides)};
    ProgramSource program{"attention", tunables};
    program.defines.add({{"VECTOR", 4},
                         {"TEAM", teamFor(task)},
                         {"DEPTH", roundUp(depth, 4)},
                         {"QUERY_TYPE", typeCodeOf(task.inputs[0])},
                         {"KEY_TYPE", typeCodeOf(task.inputs[1])},
                         {"VALUE_TYPE", typeCodeOf(task.inputs[2])},
                         {"OUTPUT_TYPE", typeCodeOf(task.outputs[0])},
                         {"KEY_ACCESS", accessAlong(task.inputs[1], 2)},
                         {"VALUE_ACCESS", accessAlong(task.inputs[2], 3)}});
    program.defines.add(expressionDefines(attention.scoring, accesses, 4));
    return {{Launch{
        std::move(program), std::int64_t{output[0]} * output[1] * tiles, {Arena(), Arena(), byValue(arguments)}, paths}
                 .chainable(32 + 32 * tunables["QUERY_VECTORS"])}};
}

} // namespace

Registration attentionRegistration() {
    return {&Attention::definition(), {{"attention", offer, recipe}}};
}

} // namespace cv::ocl4dnn_ext
