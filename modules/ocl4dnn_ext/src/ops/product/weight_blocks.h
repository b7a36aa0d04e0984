// One layout of weights for all tiles and steps, so that a new input size can take any of them.
//   weights  [block][tap][channel][BLOCK_COLUMNS]; a step may read on past its last channel
#ifndef OCL4DNN_WEIGHT_BLOCKS_H
#define OCL4DNN_WEIGHT_BLOCKS_H

#include "product.h"

#define BLOCK_QUADS (BLOCK_COLUMNS / 4)

// A quad of the tile's columns, for a channel of the first step. Blocks past the end repeat the last one.
INLINE const __global float4* weightQuadAt(SOURCE weights, Problem problem, Tile tile, int quad, int channel) {
    const uint column = tile.column - tile.group * problem.columns + 4 * quad;
    const int blocks = DIVIDE_ROUNDING_UP((uint)problem.columns, BLOCK_COLUMNS);
    const int block = tile.group * blocks + min((int)(column / BLOCK_COLUMNS), blocks - 1);
#if GATHERED
    const int line = block * problem.channels + channel;
#else
    const int line = block * problem.window.taps.value * problem.channels + channel;
#endif
    return (const __global float4*)(weights + problem.weightOffset) + line * BLOCK_QUADS + column / 4 % BLOCK_QUADS;
}

// From the first step to this one.
INLINE uint quadsBefore(Problem problem, Step step) {
    return (uint)(step.tapNumber * problem.channels + step.channel) * BLOCK_QUADS;
}

#endif
