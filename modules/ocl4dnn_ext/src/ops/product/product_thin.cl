// Products with few rows and a long sum, in plain OpenCL C 1.2. Their time is a chain of waits for memory, so nothing
// is staged, and a whole work-group shares the sum of a small tile.
//   weights  as in weight_blocks.h
//
// A work-item multiplies four channels of every row by four columns. The work-items of a slice cover one step.
// Tunables:
//   TILE_ROWS, TILE_COLUMNS  outputs for each work-group
//   DEPTH_SPLIT              slices, which each take every DEPTH_SPLIT-th step
// Defines:
//   STEP_QUADS               quads of channels in a step
#include "weight_blocks.h"

#define TILE_QUADS (TILE_COLUMNS / 4)
#define SPLIT_VECTORS (DEPTH_SPLIT * TILE_VECTORS)
// Between the partial sums of a step's quads. The padding spreads those that are written together over the banks.
#define QUAD_PITCH (SPLIT_VECTORS + TILE_QUADS)

KERNEL product_thin(PRODUCT_ARGUMENTS) {
    __local float4 partialSums[STEP_QUADS * QUAD_PITCH];
    const Problem problem = OWN_PROBLEM;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem), TILE_ROWS, TILE_COLUMNS);
    const uint item = get_local_id(0);
    const int columnQuad = item % TILE_QUADS;
    const int channelQuad = item / TILE_QUADS % STEP_QUADS;
    const int slice = item / (TILE_QUADS * STEP_QUADS);
    const __global float4* block = weightQuadAt(weights, problem, tile, columnQuad, 4 * channelQuad);
    const float4 bias = biasInTile(weights, problem, tile, splitColumn());

    Place origins[TILE_ROWS];
    float4 sums[TILE_ROWS];
    UNROLL
    for (int row = 0; row < TILE_ROWS; ++row) {
        origins[row] = rowOrigin(problem, tile, row);
        sums[row] = 0;
    }

    AWAIT_INPUTS;
#pragma unroll 1
    for (int number = slice; number < problem.steps; number += DEPTH_SPLIT) {
        const Step step = stepNumber(problem, number, 4 * STEP_QUADS);
        const int channel = step.channel + 4 * channelQuad;
        if (channel >= problem.channels)
            break;
        float4 columns[4];
        UNROLL
        for (int i = 0; i < 4; ++i)
            columns[i] = (block + quadsBefore(problem, step))[i * BLOCK_QUADS];
        float4 inputs[TILE_ROWS];
        UNROLL
        for (int row = 0; row < TILE_ROWS; ++row) {
            inputs[row] = 0;
            if (tapIsInside(problem.window, origins[row], step.tap))
                inputs[row] = loadVector(source, origins[row].offset + step.tap.offset + channel, INPUT_HALF);
        }
        UNROLL
        for (int row = 0; row < TILE_ROWS; ++row) {
            sums[row] = inputs[row].x * columns[0] + sums[row];
            sums[row] = inputs[row].y * columns[1] + sums[row];
            sums[row] = inputs[row].z * columns[2] + sums[row];
            sums[row] = inputs[row].w * columns[3] + sums[row];
        }
    }

    UNROLL
    for (int row = 0; row < TILE_ROWS; ++row)
        partialSums[channelQuad * QUAD_PITCH + slice * TILE_VECTORS + partialSumIndex(row, columnQuad)] = sums[row];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (item < SPLIT_VECTORS) {
        float4 ofSlice = partialSums[item];
        UNROLL
        for (int quad = 1; quad < STEP_QUADS; ++quad)
            ofSlice += partialSums[quad * QUAD_PITCH + item];
        partialSums[item] = ofSlice;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    finishSplitTile(source, arena, problem, tile, partialSums, bias, earlyInputs(source, arena, problem, tile));
}
