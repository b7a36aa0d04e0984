// What the convolution kernels share. Each sees a convolution as a matrix product that is never written out:
//
//                 depth = channels * taps         columns = output channels
//   rows = output  [ input windows ]        x     [ weights ]
//   pixels
//
// The sum runs in steps. A step is some adjacent channels of one tap, and taps change fastest, so that a window's
// overlapping reads follow each other through the cache. The biases follow the weights in their buffer, since every
// buffer among the arguments makes a launch dearer.
// Defines:
//   INPUT_HALF  the input holds halves
//   FUSED_DEPTHWISE   the input passes through fused_depthwise.h
//   BATCHED     the launch covers several problems, each with its own run of work-groups
//   RECURRENT   the product is a step of a recurrence: rows are samples, and groups are directions
#ifndef OCL4DNN_PRODUCT_H
#define OCL4DNN_PRODUCT_H

#include "epilogue.h"
#include "ops/window/window.h"
#if RECURRENT
#include "ops/recurrence/cell_step.h"
#endif

#if BATCHED
#define PRODUCT_ARGUMENTS                                                                                              \
    SOURCE source, __global float *arena, SOURCE weights, __constant Problem *problems, ProblemStarts starts
#define OWN_PROBLEM problems[problemNumber(starts)]

INLINE int problemNumber(ProblemStarts starts) {
    int number = 0;
    UNROLL
    for (int i = 1; i < MOST_PROBLEMS; ++i)
        number += (int)get_group_id(0) >= starts.firstWorkGroups[i];
    return number;
}
#else
#define PRODUCT_ARGUMENTS SOURCE source, __global float *arena, SOURCE weights, Problem onlyProblem
#define OWN_PROBLEM onlyProblem
#endif

// A rectangle of the product. Its columns are counted through all groups.
typedef struct {
    int row, column, endColumn;
    int group, firstChannel;
    int panel; // which of the packed runs of weights it uses
} Tile;

// Columns change fastest, so that tiles which run together read the same input.
INLINE Tile tileNumber(Problem problem, int number, int rows, int columns) {
    Tile tile;
    const int columnTile = peel(&number, problem.columnTiles);
    tile.group = peel(&number, problem.groups);
    tile.row = number * rows;
    tile.column = tile.group * problem.columns + columnTile * columns;
    tile.endColumn = (tile.group + 1) * problem.columns;
    tile.firstChannel = tile.group * problem.channels;
    tile.panel = tile.group * problem.columnTiles.value + columnTile;
    return tile;
}

INLINE int ownWorkGroup(Problem problem) {
    return (int)get_group_id(0) - problem.firstWorkGroup;
}

// Rows past the end repeat the last one, and are dropped when they are stored.
INLINE Place rowOrigin(Problem problem, Tile tile, int row) {
    Place origin = windowOrigin(problem.window, min(tile.row + row, problem.rows - 1));
    origin.offset += tile.firstChannel * problem.window.channelStride;
#if RECURRENT
    origin.offset += stateBefore(problem.recurrence, ownStep()) - problem.recurrence.stateOffset;
#endif
    return origin;
}

typedef struct {
    Place tap;
    int channel;
} Step;

INLINE Step stepNumber(Problem problem, int number, int channelsPerStep) {
    Step step;
    step.tap = tapNumber(problem.window, peel(&number, problem.window.taps));
    step.channel = number * channelsPerStep;
    return step;
}

// Rows and columns count from the tile's corner.
INLINE Vector biasInTile(SOURCE biases, Problem problem, Tile tile, int column) {
    return biasAt(biases, problem.epilogue, tile.column + column, tile.endColumn);
}

INLINE void finishInTile(SOURCE source, __global float* arena, SOURCE biases, Problem problem, Tile tile, int row,
                         int column, Vector sums, Vector bias) {
    int image = tile.row + row;
    if (image >= problem.rows)
        return;
#if RECURRENT
    const Unit first = {image, tile.group, (uint)(tile.column + column - tile.group * problem.columns) / UNIT_COLUMNS};
    finishUnits(source, arena, problem.recurrence, first, sums * problem.epilogue.scale, bias);
#else
    const int pixel = peel(&image, problem.window.outputPixels);
    finishVector(source, arena, biases, problem.epilogue, image, pixel, tile.column + column, tile.endColumn, sums,
                 bias);
#endif
}

#ifdef DEPTH_SPLIT
#define TILE_VECTORS (TILE_ROWS * TILE_COLUMNS / VECTOR)

// Rotating each row spreads a column's vectors over the banks.
INLINE int partialSumIndex(uint row, uint vector) {
    return row * (TILE_COLUMNS / VECTOR) + (vector + row) % (TILE_COLUMNS / VECTOR);
}

// The work-item finishes the same columns in each of its rows.
INLINE int splitColumn(void) {
    return (uint)get_local_id(0) % (TILE_COLUMNS / VECTOR) * VECTOR;
}

// Adds up `partialSums`, [DEPTH_SPLIT][TILE_ROWS][TILE_COLUMNS], in a fixed order, and stores the tile.
INLINE void finishSplitTile(SOURCE source, __global float* arena, SOURCE biases, Problem problem, Tile tile,
                            const __local Vector* partialSums, Vector bias) {
    for (uint i = get_local_id(0); i < TILE_VECTORS; i += GROUP_SIZE) {
        const int row = i / (TILE_COLUMNS / VECTOR);
        const int vector = splitColumn() / VECTOR;
        Vector sums = partialSums[partialSumIndex(row, vector)];
        UNROLL
        for (int slice = 1; slice < DEPTH_SPLIT; ++slice)
            sums += partialSums[slice * TILE_VECTORS + partialSumIndex(row, vector)];
        finishInTile(source, arena, biases, problem, tile, row, splitColumn(), sums, bias);
    }
}
#endif

#endif
