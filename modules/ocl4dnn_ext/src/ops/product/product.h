// The matrix-product core. Convolutions, products of two tensors and the steps of a recurrence are all
//
//                 depth = channels * taps         columns = output channels
//   rows = output  [ input windows ]        x     [ weights ]
//   pixels
//
// whose left side is never written out. This file has the loader and the epilogue, and each product_*.cl a way to
// multiply. The sum runs in steps. A step is some adjacent channels of one tap, and taps change fastest, so that a
// window's overlapping reads follow each other through the cache. The biases follow the packed weights in their buffer,
// since every buffer among the arguments makes a launch dearer.
// Defines:
//   INPUT_HALF        the input holds halves
//   FUSED_DEPTHWISE   the input passes through fused_depthwise.h
//   COMPUTED_WEIGHTS  the weights are a tensor, of halves if WEIGHTS_HALF; WEIGHT_ACCESS says how its columns lie
//   BATCHED           the launch covers several problems, each with its own run of work-groups
//   OWN_EPILOGUE      a header ahead of this one replaces product_epilogue.h's finishVector. It defines the arguments
//                     OwnEpilogue, inputShiftOf(own) and finishOwnVector(source, arena, own, row, group, column, sums,
//                     bias)
#ifndef OCL4DNN_PRODUCT_H
#define OCL4DNN_PRODUCT_H

#include "ops/window/window.h"
#include "product_epilogue.h"

#if FUSED_DEPTHWISE
#define PRODUCT_BUFFERS SOURCE source, __global float *arena, SOURCE weights, SOURCE filter
#define FILTER filter
#else
#define PRODUCT_BUFFERS SOURCE source, __global float *arena, SOURCE weights
#define FILTER weights
#endif

#if BATCHED
#define PRODUCT_ARGUMENTS PRODUCT_BUFFERS, __constant Problem *problems, ProblemStarts starts
#define OWN_PROBLEM problems[problemNumber(starts)]

INLINE int problemNumber(ProblemStarts starts) {
    int number = 0;
    UNROLL
    for (int i = 1; i < MOST_PROBLEMS; ++i)
        number += (int)get_group_id(0) >= starts.firstWorkGroups[i];
    return number;
}
#else
#define PRODUCT_ARGUMENTS PRODUCT_BUFFERS, Problem onlyProblem
#define OWN_PROBLEM onlyProblem
#endif

// A rectangle of the product. Its columns are counted through all groups.
typedef struct {
    int row, endRow, column, endColumn;
    int group, firstChannel;
    int panel; // which of the packed runs of weights it uses, or where its computed ones start
} Tile;

// Columns change fastest, so that tiles which run together read the same input.
INLINE Tile tileNumber(Problem problem, int number, int rows, int columns) {
    Tile tile;
    const int columnTile = peel(&number, problem.columnTiles);
    tile.group = peel(&number, problem.groups);
    tile.column = tile.group * problem.columns + columnTile * columns;
    tile.endColumn = (tile.group + 1) * problem.columns;
    tile.firstChannel = tile.group * problem.channels;
#if COMPUTED_WEIGHTS
    const WeightLayout computed = problem.computed;
    tile.row = peel(&number, computed.rowTiles) * rows;
    tile.row += number * computed.matrixRows;
    tile.endRow = min((number + 1) * computed.matrixRows, problem.rows);
    tile.panel = computed.offset + peel(&number, computed.lines) * computed.lineStride;
    tile.panel += number * computed.imageStride;
#else
    tile.row = number * rows;
    tile.endRow = problem.rows;
    tile.panel = tile.group * problem.columnTiles.value + columnTile;
#endif
    return tile;
}

INLINE int ownWorkGroup(Problem problem) {
    return (int)get_group_id(0) - problem.firstWorkGroup;
}

// Rows past the end repeat the last one, and are dropped when they are stored.
INLINE Place rowOrigin(Problem problem, Tile tile, int row) {
    Place origin = windowOrigin(problem.window, min(tile.row + row, tile.endRow - 1));
    origin.offset += tile.firstChannel * problem.window.channelStride;
#if OWN_EPILOGUE
    origin.offset += inputShiftOf(problem.own);
#endif
    return origin;
}

typedef struct {
    Place tap;
    int tapNumber, channel;
} Step;

INLINE Step stepNumber(Problem problem, int number, int channelsPerStep) {
    Step step;
    step.tapNumber = peel(&number, problem.window.taps);
    step.tap = tapNumber(problem.window, step.tapNumber);
    step.channel = number * channelsPerStep;
    return step;
}

// From here on, rows and columns count from the tile's corner.

#if COMPUTED_WEIGHTS
// Columns and channels past the end give some weight that exists.
INLINE int computedOffset(Problem problem, Tile tile, int column, int tap, int channel) {
    const WeightLayout computed = problem.computed;
    return tile.panel + (tile.column + column < tile.endColumn ? tile.column + column : 0) * computed.columnStride +
           tap * computed.tapStride + (channel < problem.channels ? channel : 0) * computed.channelStride;
}

// One channel's weights for a vector of columns. Zero past the last channel.
INLINE Vector computedColumns(SOURCE source, Problem problem, Tile tile, int column, int tap, int channel) {
    const Vector weights =
        loadElements(source, computedOffset(problem, tile, column, tap, channel), problem.computed.columnStride,
                     max(tile.endColumn - tile.column - column, 1), WEIGHTS_HALF, WEIGHT_ACCESS);
    return channel < problem.channels ? weights : (Vector)0;
}
#endif

INLINE Vector biasInTile(SOURCE biases, Problem problem, Tile tile, int column) {
    return biasAt(biases, problem.epilogue, tile.column + column, tile.endColumn);
}

INLINE void finishInTile(SOURCE source, __global float* arena, Problem problem, Tile tile, int row, int column,
                         Vector sums, Vector bias) {
    int image = tile.row + row;
    if (image >= tile.endRow)
        return;
#if OWN_EPILOGUE
    finishOwnVector(source, arena, problem.own, image, tile.group, tile.column + column - tile.group * problem.columns,
                    sums * problem.epilogue.scale, bias);
#else
    const int pixel = peel(&image, problem.window.outputPixels);
    finishVector(source, arena, problem.epilogue, image, pixel, tile.column + column, tile.endColumn, sums, bias);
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
INLINE void finishSplitTile(SOURCE source, __global float* arena, Problem problem, Tile tile,
                            const __local Vector* partialSums, Vector bias) {
    for (uint i = get_local_id(0); i < TILE_VECTORS; i += GROUP_SIZE) {
        const int row = i / (TILE_COLUMNS / VECTOR);
        const int vector = splitColumn() / VECTOR;
        Vector sums = partialSums[partialSumIndex(row, vector)];
        UNROLL
        for (int slice = 1; slice < DEPTH_SPLIT; ++slice)
            sums += partialSums[slice * TILE_VECTORS + partialSumIndex(row, vector)];
        finishInTile(source, arena, problem, tile, row, splitColumn(), sums, bias);
    }
}
#endif

#endif
