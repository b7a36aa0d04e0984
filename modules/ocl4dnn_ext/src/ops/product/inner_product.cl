// Inner products, and convolutions with only a few pixels, where the weights are most of the traffic. A subgroup's
// lanes divide the sum for four columns among themselves.
//   weights  [column tile][step][LANES channels][4]
// Tunables:
//   LANES  the subgroup's width, which is also the work-group's
//   ROWS   pixels for each subgroup
#include "device/subgroup.h"
#include "product.h"

SUBGROUP_KERNEL inner_product(PRODUCT_ARGUMENTS) {
    BEGIN_SUBGROUPS;
    const Problem problem = OWN_PROBLEM;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem), ROWS, 4);
    const __global float4* panel =
        (const __global float4*)(weights + problem.weightOffset) + tile.panel * problem.steps * LANES + laneNumber();

    const float4 bias = biasInTile(weights, problem, tile, 0);
    Place origins[ROWS];
    float4 sums[ROWS];
    UNROLL
    for (int row = 0; row < ROWS; ++row) {
        origins[row] = rowOrigin(problem, tile, row);
        sums[row] = 0;
    }

    // Several steps' loads are in flight at once, which needs a loop without branches.
#pragma unroll 8
    for (int number = 0; number < problem.steps; ++number) {
        const Step step = stepNumber(problem, number, LANES);
        const int channel = step.channel + laneNumber();
#if COMPUTED_WEIGHTS
        const float4 columns = computedColumns(source, problem, tile, 0, step.tapNumber, channel);
#else
        const float4 columns = panel[number * LANES];
#endif
        UNROLL
        for (int row = 0; row < ROWS; ++row) {
            const int offset = origins[row].offset + step.tap.offset + channel * problem.window.channelStride;
            const bool valid = tapIsInside(problem.window, origins[row], step.tap) & (channel < problem.channels);
            const float input = loadScalar(source, valid ? offset : problem.window.offset, INPUT_HALF);
            sums[row] = (valid ? input : 0) * columns + sums[row];
        }
    }

    float4 own = 0;
    UNROLL
    for (int row = 0; row < ROWS; ++row) {
        float4 total;
        total.x = subgroupSum(subgroups, sums[row].x);
        total.y = subgroupSum(subgroups, sums[row].y);
        total.z = subgroupSum(subgroups, sums[row].z);
        total.w = subgroupSum(subgroups, sums[row].w);
        own = laneNumber() == row ? total : own;
    }
    if (laneNumber() < ROWS)
        finishInTile(source, arena, problem, tile, laneNumber(), 0, own, bias);
}
