#include "attention.hpp"
#include "compiler/cost_model.hpp"
#include "compiler/launch.hpp"
#include "device/matrix_units.hpp"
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

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const Task& task = job.task();
    const int team = teamFor(task);
    const int depth = roundUp(task.inputs[0].shape[3], 4);
    std::vector<Configuration> offered;
    for (const int vectors : {1, 2}) {
        for (const int size : traits.isCpu ? Shape{team} : Shape{64, 128, 256}) {
            Workload workload;
            workload.workGroups = 1.0 * elementCount(task.outputs[0].shape, 0, 2) *
                                  divideRoundingUp(task.outputs[0].shape[2], 4 * vectors);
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

// What both kernels' launches have in common. A work-group takes `tileQueries` through `turnKeys` at a time.
Launch launchFor(const Task& task, ProgramSource program, int tileQueries, int turnKeys) {
    const Attention& attention = *task.as<Attention>();
    const Shape& output = task.outputs[0].shape;
    const int keys = task.inputs[2].shape[2];
    const int tiles = divideRoundingUp(output[2], tileQueries);
    CodePaths paths{{"turns", keys > turnKeys},
                    {"partial turn", keys % turnKeys != 0},
                    {"partial tile", output[2] % tileQueries != 0}};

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
                                       task.inputs[0].shape[3],
                                       output[3],
                                       divisorOf(tiles),
                                       divisorOf(output[1]),
                                       attention.forgivesEmptyRows,
                                       argumentsOf(attention.scoring, sides)};
    program.defines.add({{"OUTPUT_TYPE", typeCodeOf(task.outputs[0])}})
        .add(expressionDefines(attention.scoring, accesses, 4));
    return {
        std::move(program), std::int64_t{output[0]} * output[1] * tiles, {Arena(), Arena(), byValue(arguments)}, paths};
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& /*traits*/) {
    const Task& task = job.task();
    const int depth = task.inputs[0].shape[3];
    const auto accessOf = [](const Operand& matrices, size_t axis) {
        return matrices.holdsVectorsAlong(axis, 4) ? ADJACENT : SCATTERED;
    };
    ProgramSource program{"attention", tunables};
    program.defines.add({{"VECTOR", 4},
                         {"TEAM", teamFor(task)},
                         {"DEPTH", roundUp(depth, 4)},
                         {"QUERY_TYPE", typeCodeOf(task.inputs[0])},
                         {"KEY_TYPE", typeCodeOf(task.inputs[1])},
                         {"VALUE_TYPE", typeCodeOf(task.inputs[2])},
                         {"KEY_ACCESS", accessOf(task.inputs[1], 2)},
                         {"VALUE_ACCESS", accessOf(task.inputs[2], 3)}});
    Launch launch = launchFor(task, std::move(program), 4 * tunables["QUERY_VECTORS"], tunables["GROUP_SIZE"]);
    launch.codePaths.add(
        {{"partial depth", depth % 4 != 0}, {"partial team", task.outputs[0].shape[3] != 4 * teamFor(task)}});
    return {{std::move(launch).chainable(32 + 32 * tunables["QUERY_VECTORS"])}};
}

// Queries for each subgroup, and keys for each of its turns.
constexpr int fragmentSide = 16;

Workload matrixWorkload(const Task& task, int querySubgroups, int split) {
    const Shape& output = task.outputs[0].shape;
    const bool isHalf = task.inputs[0].isHalf();
    // Of 16 queries, keys or values, in each lane.
    const int depthWords = roundUp(task.inputs[0].shape[3] * task.inputs[0].elementBytes(), 64) / 8;
    const int valueWords = roundUp(output[3] * task.inputs[0].elementBytes(), 128) / 8;
    const int sums = isHalf ? 2 * valueWords : valueWords;
    Workload workload;
    workload.workGroups = 1.0 * elementCount(output, 0, 2) * divideRoundingUp(output[2], querySubgroups * fragmentSide);
    workload.groupSize = 32 * querySubgroups * split;
    workload.registers = 48 + (isHalf ? 2 : 3) * depthWords + valueWords + sums;
    workload.localBytes = sizeof(float) * split * querySubgroups * fragmentSide * (output[3] + 6);
    workload.meanTurns = workload.mostTurns = divideRoundingUp(task.inputs[2].shape[2], split * fragmentSide);
    workload.perTurn = {250.0 + sums + (isHalf ? 6 : 12) * (depthWords + valueWords), 1,
                        4.0 * (depthWords + valueWords) / querySubgroups};
    workload.once = {250.0 + 2 * sums + 10.0 * output[3] / split, 2};
    return workload;
}

std::vector<Configuration> offerMatrix(const Job& job, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Operand& queries = task.inputs[0];
    const auto holdsQuads = [&](size_t input, size_t axis) {
        return task.inputs[input].type == queries.type &&
               task.inputs[input].holdsVectorsAlong(axis, 16 / queries.elementBytes());
    };
    if (!traits.hasMatrixUnits || traits.matrixInstruction.kind != MatrixKind::Ampere || !holdsQuads(0, 3) ||
        !holdsQuads(1, 2) || !holdsQuads(2, 3))
        return {};
    constexpr int mostRegisters = 240;
    const double handicap = handicapOf(traits.matrixInstruction.rates, queries.isHalf());
    std::vector<Configuration> offered;
    for (const auto& [querySubgroups, split] : {std::pair(4, 1), {2, 2}, {1, 4}, {1, 8}})
        if (const Workload workload = matrixWorkload(task, querySubgroups, split);
            fitsOn(traits, workload) && workload.registers <= mostRegisters)
            offered.push_back({{{"QUERY_SUBGROUPS", querySubgroups}, {"KEY_SPLIT", split}},
                               handicap * estimateMicroseconds(workload, traits)});
    return offered;
}

Recipe matrixRecipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Workload workload = matrixWorkload(task, tunables["QUERY_SUBGROUPS"], tunables["KEY_SPLIT"]);
    ProgramSource program{"attention_matrix", tunables};
    program.defines.add(matrixDefinesFor(traits))
        .add({{"GROUP_SIZE", workload.groupSize},
              {"INPUT_HALF", task.inputs[0].isHalf()},
              {"DEPTH", task.inputs[0].shape[3]},
              {"COLUMNS", task.outputs[0].shape[3]}});
    return {{launchFor(task, std::move(program), tunables["QUERY_SUBGROUPS"] * fragmentSide,
                       tunables["KEY_SPLIT"] * fragmentSide)
                 .chainable(workload.registers)}};
}

} // namespace

Registration attentionRegistration() {
    return {&Attention::definition(), {{"attention", offer, recipe}, {"attention_matrix", offerMatrix, matrixRecipe}}};
}

} // namespace cv::ocl4dnn_ext
