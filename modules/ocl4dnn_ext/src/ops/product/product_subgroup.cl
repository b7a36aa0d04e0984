// Products on a subgroup, with no local memory. Each lane owns some columns. It also loads one channel of each
// row, which the others then take from it by broadcast.
//   weights  [column tile][step][LANES channels][LANE_COLUMNS * LANES]
// Tunables:
//   LANES         the subgroup's width, which is also the work-group's
//   ROWS          pixels for each subgroup
//   LANE_COLUMNS  columns for each lane
#include "device/subgroup.h"
#include "product.h"

#if LANES_INTEL
// A run is the eight weights for each lane that one block read fetches.
#define RUNS (LANES * LANE_COLUMNS / 8)

INLINE void multiplyRun(float sums[ROWS][LANE_COLUMNS], const float* inputs, const __global float* panel, int run) {
    if (run >= RUNS)
        return;
    float weights[8];
    vstore8(as_float8(intel_sub_group_block_read8((const __global uint*)panel + run * 8 * LANES)), 0, weights);
    UNROLL
    for (int i = 0; i < 8; ++i) {
        UNROLL
        for (int row = 0; row < ROWS; ++row) {
            const float input = sub_group_broadcast(inputs[row], (uint)(run * 8 + i) / LANE_COLUMNS);
            sums[row][i % LANE_COLUMNS] = input * weights[i] + sums[row][i % LANE_COLUMNS];
        }
    }
}

// A broadcast from a constant lane is only an operand, but from any other it is two instructions. Intel's compiler
// does not unroll a loop of this size even when asked, so it is written out.
INLINE void multiply(Subgroups subgroups, float sums[ROWS][LANE_COLUMNS], const float* inputs,
                     const __global float* panel) {
    for (int run = 0; run < RUNS; run += 4) {
        multiplyRun(sums, inputs, panel, run);
        multiplyRun(sums, inputs, panel, run + 1);
        multiplyRun(sums, inputs, panel, run + 2);
        multiplyRun(sums, inputs, panel, run + 3);
    }
}
#else
INLINE void multiply(Subgroups subgroups, float sums[ROWS][LANE_COLUMNS], const float* inputs,
                     const __global float* panel) {
    for (int lane = 0; lane < LANES; ++lane, panel += LANE_COLUMNS * LANES) {
        float columns[LANE_COLUMNS];
        UNROLL
        for (int column = 0; column < LANE_COLUMNS; ++column)
            columns[column] = subgroupBlockRead(panel + column * LANES);
        UNROLL
        for (int row = 0; row < ROWS; ++row) {
            const float input = subgroupBroadcast(subgroups, inputs[row], lane);
            UNROLL
            for (int column = 0; column < LANE_COLUMNS; ++column)
                sums[row][column] = input * columns[column] + sums[row][column];
        }
    }
}
#endif

SUBGROUP_KERNEL product_subgroup(PRODUCT_ARGUMENTS) {
    BEGIN_SUBGROUPS;
    const Problem problem = OWN_PROBLEM;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem), ROWS, LANE_COLUMNS * LANES);
    const __global float* panel =
        weights + problem.weightOffset + tile.panel * problem.steps * LANES * LANE_COLUMNS * LANES;

    Place origins[ROWS];
    float sums[ROWS][LANE_COLUMNS];
    UNROLL
    for (int row = 0; row < ROWS; ++row) {
        origins[row] = rowOrigin(problem, tile, row);
        UNROLL
        for (int column = 0; column < LANE_COLUMNS; ++column)
            sums[row][column] = 0;
    }

    for (int number = 0; number < problem.steps; ++number) {
        const Step step = stepNumber(problem, number, LANES);
        const int channel = step.channel + laneNumber();
        float inputs[ROWS];
        UNROLL
        for (int row = 0; row < ROWS; ++row) {
            const int offset = origins[row].offset + step.tap.offset + channel * problem.window.channelStride;
            const bool valid = tapIsInside(problem.window, origins[row], step.tap) & (channel < problem.channels);
            const float input = loadScalar(source, valid ? offset : problem.window.offset, INPUT_HALF);
            inputs[row] = valid ? input : 0;
        }
        multiply(subgroups, sums, inputs, panel);
        panel += LANES * LANE_COLUMNS * LANES;
    }

    UNROLL
    for (int column = 0; column < LANE_COLUMNS; ++column) {
        const float bias = biasInTile(weights, problem, tile, column * LANES + laneNumber());
        UNROLL
        for (int row = 0; row < ROWS; ++row)
            finishInTile(source, arena, problem, tile, row, column * LANES + laneNumber(), sums[row][column], bias);
    }
}
