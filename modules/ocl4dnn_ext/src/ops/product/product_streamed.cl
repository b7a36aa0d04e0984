// Products with a short sum and about one tile for each compute unit, in plain OpenCL C 1.2. All of a tile's inputs are
// staged at once, so they cost one wait for memory where product_tiled.cl has one for each step. To leave them the
// room, the weights stream straight into registers, which pays since a work-item takes many rows.
//   weights  as in weight_blocks.h
//
// A work-group is DEPTH_SPLIT slices. Each computes the whole tile over one step.
// Tunables:
//   TILE_ROWS, TILE_COLUMNS  outputs for each work-group
//   THREAD_ROWS              rows for each work-item, which has four columns
//   DEPTH_SPLIT              slices; at least as many as there are steps
// Defines:
//   STEP_QUADS               quads of channels in a step
//   PARTIAL_SUMS             tiles of sums in local memory, into which the slices add theirs in turn
#define FILTER_VECTOR 4
#include "fused_depthwise.h"
#include "weight_blocks.h"

#define ROW_THREADS (TILE_ROWS / THREAD_ROWS)
#define COLUMN_THREADS (TILE_COLUMNS / 4)
#define SLICE_THREADS (ROW_THREADS * COLUMN_THREADS)

// An odd pitch spreads the rows that are read together over all banks.
#define INPUT_PITCH (STEP_QUADS + 1)
#define INPUT_QUADS (TILE_ROWS * STEP_QUADS)
#define STAGE_QUADS (DEPTH_SPLIT * TILE_ROWS * INPUT_PITCH)
#define SUM_QUADS (PARTIAL_SUMS * TILE_VECTORS)

// A work-item's weights for a quad of channels.
typedef struct {
    float4 ofChannel[4];
} Columns;

INLINE Columns columnsAt(const __global float4* restrict block, int quad) {
    Columns columns;
    UNROLL
    for (int i = 0; i < 4; ++i)
        columns.ofChannel[i] = block[(4 * quad + i) * BLOCK_QUADS];
    return columns;
}

// Past the last step, the inputs are zero.
INLINE void stage(__local float4* inputs, SOURCE source, SOURCE filter, Problem problem, Tile tile, Step step,
                  uint thread) {
    const int channel = step.channel + thread % STEP_QUADS * 4;
    UNROLL
    for (int i = 0; i < DIVIDE_ROUNDING_UP(INPUT_QUADS, SLICE_THREADS); ++i) {
        const int row = (thread + i * SLICE_THREADS) / STEP_QUADS;
        if (INPUT_QUADS % SLICE_THREADS != 0 && row >= TILE_ROWS)
            break;
        const Place origin = rowOrigin(problem, tile, row);
        float4 input = 0;
#if FUSED_DEPTHWISE
        input = filtered(source, filter, problem, origin, channel);
#else
        if (tapIsInside(problem.window, origin, step.tap) & (channel < problem.channels))
            input = loadVector(source, origin.offset + step.tap.offset + channel, INPUT_HALF);
#endif
        inputs[row * INPUT_PITCH + thread % STEP_QUADS] = input;
    }
}

// `inputs` is at the work-item's first row. Its others are interleaved with its neighbours'.
INLINE void multiply(float4* sums, const __local float4* inputs, const __global float4* restrict block, Columns next) {
    UNROLL
    for (int row = 0; row < THREAD_ROWS; ++row)
        sums[row] = 0;
#pragma unroll 2
    for (int quad = 0; quad < STEP_QUADS; ++quad) {
        const Columns columns = next;
        if (quad + 1 < STEP_QUADS)
            next = columnsAt(block, quad + 1);
        UNROLL
        for (int row = 0; row < THREAD_ROWS; ++row) {
            const float4 input = inputs[row * ROW_THREADS * INPUT_PITCH + quad];
            sums[row] = input.x * columns.ofChannel[0] + sums[row];
            sums[row] = input.y * columns.ofChannel[1] + sums[row];
            sums[row] = input.z * columns.ofChannel[2] + sums[row];
            sums[row] = input.w * columns.ofChannel[3] + sums[row];
        }
    }
}

KERNEL product_streamed(PRODUCT_ARGUMENTS) {
    __local float4 shared[STAGE_QUADS > SUM_QUADS ? STAGE_QUADS : SUM_QUADS];
    const Problem problem = OWN_PROBLEM;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem), TILE_ROWS, TILE_COLUMNS);
    const uint slice = (uint)get_local_id(0) / SLICE_THREADS;
    const uint thread = (uint)get_local_id(0) % SLICE_THREADS;
    const int firstRow = thread / COLUMN_THREADS;
    const int columnQuad = thread % COLUMN_THREADS;
    __local float4* inputs = shared + slice * TILE_ROWS * INPUT_PITCH;
    const Step existing = stepNumber(problem, min((int)slice, problem.steps - 1), 4 * STEP_QUADS);
    const __global float4* block = weightQuadAt(weights, problem, tile, columnQuad, 0) + quadsBefore(problem, existing);
    const Columns firstColumns = columnsAt(block, 0);

    AWAIT_INPUTS;
    stage(inputs, source, FILTER, problem, tile, stepNumber(problem, slice, 4 * STEP_QUADS), thread);
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 sums[THREAD_ROWS];
    multiply(sums, inputs + firstRow * INPUT_PITCH, block, firstColumns);
    barrier(CLK_LOCAL_MEM_FENCE);

    const float4 bias = biasInTile(weights, problem, tile, splitColumn());
    __local float4* partialSums = shared + slice % PARTIAL_SUMS * TILE_VECTORS;
#pragma unroll 1
    for (int turn = 0; turn < DEPTH_SPLIT / PARTIAL_SUMS; ++turn) {
        if (slice / PARTIAL_SUMS == turn) {
            UNROLL
            for (int row = 0; row < THREAD_ROWS; ++row) {
                __local float4* sum = partialSums + partialSumIndex(firstRow + row * ROW_THREADS, columnQuad);
                *sum = turn == 0 ? sums[row] : *sum + sums[row];
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    finishSplitTile(source, arena, problem, tile, shared, bias, earlyInputs(source, arena, problem, tile));
}
