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
//   GATHERED          the input's floats do not lie in quads, as in a first layer. The product then has one tap, whose
//                     channels run through all of a window, and each is loaded on its own
//   COMPUTED_WEIGHTS  the weights are a tensor, of halves if WEIGHTS_HALF; WEIGHT_ACCESS says how its columns lie
//   POOLED            each output pixel takes four rows. The kernel says how far apart they lie, by the powers of two
//                     CORNER_X_ROWS < CORNER_Y_ROWS. A tile's `row` and `endRow` then count pixels
//   BATCHED           the launch covers several problems, each with its own run of work-groups
//   OWN_EPILOGUE      a header ahead of this one replaces product_epilogue.h's finishVector. It defines the arguments
//                     OwnEpilogue and inputShiftOf(own), the OwnInputs that ownInputsAt(source, arena, own, row, group,
//                     column, isOwn) loads, and finishOwnVector(source, arena, own, row, group, column, sums, bias,
//                     inputs)
#ifndef OCL4DNN_PRODUCT_H
#define OCL4DNN_PRODUCT_H

#include "ops/window/window.h"
#include "product_epilogue.h"

#if FUSED_DEPTHWISE && !FILTER_MAXIMUM
#define PRODUCT_BUFFERS SOURCE source, __global float *arena, SOURCE weights, SOURCE filter
#define FILTER filter
#else
#define PRODUCT_BUFFERS SOURCE source, __global float *arena, SOURCE weights
#define FILTER weights
#endif

#if BATCHED
#define PRODUCT_ARGUMENTS PRODUCT_BUFFERS, TABLE Problem *problems, ProblemStarts starts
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

// A rectangle of the product. Its columns are counted through all groups. If several tiles each take a share of its
// sum, as shared_sum.hpp says, each stores its own images, and only the first adds the bias.
typedef struct {
    int row, endRow, column, endColumn;
    int group, firstChannel;
    int share, firstStep;
    int panel; // which of the packed runs of weights it uses, or where its computed ones start
} Tile;

// Tiles that run together read the same part of the larger operand: the same input, or else the same weights.
INLINE Tile tileNumber(Problem problem, int number, int rows, int columns) {
    Tile tile;
#if !COMPUTED_WEIGHTS
    const int innerRowTile = peel(&number, problem.innerRowTiles);
#endif
    const int columnTile = peel(&number, problem.columnTiles);
    tile.group = peel(&number, problem.groups);
#if COMPUTED_WEIGHTS || FUSED_DEPTHWISE || OWN_EPILOGUE || POOLED
    tile.share = 0;
#else
    tile.share = peel(&number, problem.shares);
#endif
    tile.firstStep = tile.share * problem.shareSteps;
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
    tile.row = (number * problem.innerRowTiles.value + innerRowTile) * (POOLED ? rows / 4 : rows);
    tile.endRow = problem.rows;
    tile.panel = tile.group * problem.columnTiles.value + columnTile;
#endif
    return tile;
}

INLINE int ownWorkGroup(Problem problem) {
    return (int)get_group_id(0) - problem.firstWorkGroup;
}

// The output pixel that a row belongs to. Both numbers count from the tile's corner.
INLINE int pixelOfRow(uint row) {
#if POOLED
    return row % CORNER_X_ROWS + row % CORNER_Y_ROWS / (2 * CORNER_X_ROWS) * CORNER_X_ROWS +
           row / (2 * CORNER_Y_ROWS) * (CORNER_Y_ROWS / 2);
#else
    return row;
#endif
}

// Rows past the end repeat the last one, and are dropped when they are stored.
INLINE Place rowOrigin(Problem problem, Tile tile, int row) {
    Place origin = windowOrigin(problem.window, min(tile.row + pixelOfRow(row), tile.endRow - 1));
#if POOLED
    // The window's strides are those between pooled pixels. A corner that does not exist repeats one that does.
    const int down = (row & CORNER_Y_ROWS) && origin.y < problem.lastY ? problem.window.strideY / 2 : 0;
    const int right = (row & CORNER_X_ROWS) && origin.x < problem.lastX ? problem.window.strideX / 2 : 0;
    origin.y += down;
    origin.x += right;
    origin.offset += down * problem.window.yStride + right * problem.window.xStride;
#endif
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
    Step step = {{0, 0, 0}, 0};
#if !GATHERED
    step.tapNumber = peel(&number, problem.window.taps);
    step.tap = tapNumber(problem.window, step.tapNumber);
#endif
    step.channel = number * channelsPerStep;
    return step;
}

#if GATHERED
INLINE float4 gatheredQuad(SOURCE source, Problem problem, Place origin, int firstChannel) {
    float values[4];
    UNROLL
    for (int i = 0; i < 4; ++i) {
        int channel = firstChannel + i;
        const Place tap = tapNumber(problem.window, peel(&channel, problem.window.taps));
        values[i] = 0;
        if (tapIsInside(problem.window, origin, tap) & (firstChannel + i < problem.channels))
            values[i] = source[(uint)(origin.offset + tap.offset + channel * problem.window.channelStride)];
    }
    return vload4(0, values);
}
#endif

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
    return tile.share == 0 ? biasAt(biases, problem.epilogue, tile.column + column, tile.endColumn) : (Vector)0;
}

// Each store would hold up the loads of an own epilogue's next vector, so kernels may load those ahead.
#if OWN_EPILOGUE
// A row past the tile's end reads only what nobody writes.
INLINE OwnInputs ownInputsInTile(SOURCE source, __global float* arena, Problem problem, Tile tile, int row,
                                 int column) {
    return ownInputsAt(source, arena, problem.own, min(tile.row + row, tile.endRow - 1), tile.group,
                       tile.column + column - tile.group * problem.columns, tile.row + row < tile.endRow);
}
#else
typedef int OwnInputs;
#define ownInputsInTile(source, arena, problem, tile, row, column) 0
#endif

INLINE void finishWithInputs(SOURCE source, __global float* arena, Problem problem, Tile tile, int row, int column,
                             Vector sums, Vector bias, OwnInputs inputs) {
    int image = tile.row + pixelOfRow(row);
    if (image >= tile.endRow)
        return;
#if OWN_EPILOGUE
    finishOwnVector(source, arena, problem.own, image, tile.group, tile.column + column - tile.group * problem.columns,
                    sums * problem.epilogue.scale, bias, inputs);
#else
    image += tile.share * problem.rows;
    const int pixel = peel(&image, problem.window.outputPixels);
    finishVector(source, arena, problem.epilogue, image, pixel, tile.column + column, tile.endColumn, sums, bias);
#endif
}

INLINE void finishInTile(SOURCE source, __global float* arena, Problem problem, Tile tile, int row, int column,
                         Vector sums, Vector bias) {
    finishWithInputs(source, arena, problem, tile, row, column, sums, bias,
                     ownInputsInTile(source, arena, problem, tile, row, column));
}

#ifdef DEPTH_SPLIT
#define TILE_VECTORS (TILE_ROWS * TILE_COLUMNS / VECTOR)
#ifndef PARTIAL_SUMS
#define PARTIAL_SUMS DEPTH_SPLIT
#endif
#define SPLIT_TURNS DIVIDE_ROUNDING_UP(TILE_VECTORS, GROUP_SIZE)

// Rotating each row spreads a column's vectors over the banks.
INLINE int partialSumIndex(uint row, uint vector) {
    return row * (TILE_COLUMNS / VECTOR) + (vector + row) % (TILE_COLUMNS / VECTOR);
}

// The work-item finishes the same columns in each of its rows.
INLINE int splitColumn(void) {
    return (uint)get_local_id(0) % (TILE_COLUMNS / VECTOR) * VECTOR;
}

INLINE int splitRow(int turn) {
    return ((uint)get_local_id(0) + turn * GROUP_SIZE) / (TILE_COLUMNS / VECTOR);
}

INLINE OwnInputs splitInputs(SOURCE source, __global float* arena, Problem problem, Tile tile, int turn) {
    // Rows beyond this are another work-item's to finish.
    tile.endRow = min(tile.endRow, tile.row + TILE_ROWS);
    return ownInputsInTile(source, arena, problem, tile, DEPTH_SPLIT > 1 ? splitRow(turn) : TILE_ROWS, splitColumn());
}

// Those of the work-item's first turns, which a kernel may load as soon as its inputs are ready.
#ifndef EARLY_TURNS
#define EARLY_TURNS 1
#endif
typedef struct {
    OwnInputs ofTurn[EARLY_TURNS];
} EarlyInputs;

INLINE EarlyInputs earlyInputs(SOURCE source, __global float* arena, Problem problem, Tile tile) {
    EarlyInputs early;
    UNROLL
    for (int turn = 0; turn < EARLY_TURNS; ++turn)
        early.ofTurn[turn] = splitInputs(source, arena, problem, tile, turn);
    return early;
}

// Adds up `partialSums`, [PARTIAL_SUMS][TILE_ROWS][TILE_COLUMNS], in a fixed order, and stores the tile.
INLINE void finishSplitTile(SOURCE source, __global float* arena, Problem problem, Tile tile,
                            const __local Vector* partialSums, Vector bias, EarlyInputs early) {
#if OWN_EPILOGUE
    OwnInputs inputs[SPLIT_TURNS];
    UNROLL
    for (int turn = 0; turn < SPLIT_TURNS; ++turn)
        inputs[turn] =
            turn < EARLY_TURNS ? early.ofTurn[turn % EARLY_TURNS] : splitInputs(source, arena, problem, tile, turn);
#define INPUTS_OF_TURN inputs[turn]
    UNROLL
#else
#define INPUTS_OF_TURN 0
#endif
    for (int turn = 0; turn < SPLIT_TURNS; ++turn) {
        const int row = splitRow(turn);
        if (TILE_VECTORS % GROUP_SIZE != 0 && row >= TILE_ROWS)
            continue;
        const int vector = splitColumn() / VECTOR;
        Vector sums = partialSums[partialSumIndex(row, vector)];
        UNROLL
        for (int slice = 1; slice < PARTIAL_SUMS; ++slice)
            sums += partialSums[slice * TILE_VECTORS + partialSumIndex(row, vector)];
        finishWithInputs(source, arena, problem, tile, row, splitColumn(), sums, bias, INPUTS_OF_TURN);
    }
}
#endif

#endif
