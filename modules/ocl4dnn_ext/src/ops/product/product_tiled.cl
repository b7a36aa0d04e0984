// Products in register tiles, through local memory, in plain OpenCL C 1.2.
//   weights  as in weight_blocks.h
//
// A work-group is DEPTH_SPLIT slices. Each slice computes the whole tile over every DEPTH_SPLIT-th step, and fetches
// its next step into registers while it multiplies the present one.
// Tunables:
//   TILE_ROWS, TILE_COLUMNS      outputs for each work-group
//   THREAD_ROWS, THREAD_COLUMNS  outputs for each work-item
//   DEPTH_STEP                   channels in a step
//   DEPTH_SPLIT                  slices that share the sum; fills the device on small feature maps
// Defines:
//   WHOLE_INPUT_VECTORS          channels can be loaded four at a time
#define ROW_THREADS (TILE_ROWS / THREAD_ROWS)
#define CORNER_X_ROWS ROW_THREADS
#define CORNER_Y_ROWS (2 * ROW_THREADS)
#define FILTER_VECTOR 4
#include "fused_depthwise.h"
#include "weight_blocks.h"

#define COLUMN_THREADS (TILE_COLUMNS / THREAD_COLUMNS)
#define SLICE_THREADS (ROW_THREADS * COLUMN_THREADS)
#define THREAD_QUADS (THREAD_COLUMNS / 4)
#define STEP_QUADS (DEPTH_STEP / 4)

// An odd pitch spreads the rows that are read together over all banks.
#define INPUT_PITCH (STEP_QUADS + 1)
#define INPUT_QUADS (TILE_ROWS * STEP_QUADS)
#define WEIGHT_QUADS (STEP_QUADS * TILE_COLUMNS)
#define TILE_QUADS (TILE_COLUMNS / 4)
#define INPUT_FETCHES DIVIDE_ROUNDING_UP(INPUT_QUADS, SLICE_THREADS)
#define WEIGHT_FETCHES DIVIDE_ROUNDING_UP(WEIGHT_QUADS, SLICE_THREADS)
#define STAGE_QUADS (TILE_ROWS * INPUT_PITCH + WEIGHT_QUADS)
#define SLICE_QUADS (DEPTH_SPLIT > 1 && TILE_VECTORS > STAGE_QUADS ? TILE_VECTORS : STAGE_QUADS)

typedef struct {
    float4 inputs[INPUT_FETCHES];
    float4 weights[WEIGHT_FETCHES];
} Fetched;

INLINE float4 loadChannels(SOURCE source, Problem problem, int pixel, int channel) {
#if WHOLE_INPUT_VECTORS
    return loadVector(source, pixel + channel, INPUT_HALF);
#else
    float values[4];
    UNROLL
    for (int i = 0; i < 4; ++i)
        values[i] = channel + i < problem.channels
                        ? loadScalar(source, pixel + (channel + i) * problem.window.channelStride, INPUT_HALF)
                        : 0;
    return vload4(0, values);
#endif
}

// Past the last step, the inputs are zero.
INLINE void fetch(Fetched* fetched, SOURCE source, SOURCE filter, const __global float4* restrict block,
                  Problem problem, Tile tile, const Place* origins, int thread, int number) {
    const Step step = stepNumber(problem, number, DEPTH_STEP);
    const int channel = step.channel + thread % STEP_QUADS * 4;
    // Clamping the step and using constant offsets is a tenth quicker on NVIDIA than a test on each address.
    const Step existing = stepNumber(problem, min(number, problem.steps - 1), DEPTH_STEP);
    block += quadsBefore(problem, existing);
    UNROLL
    for (int i = 0; i < WEIGHT_FETCHES; ++i) {
        const bool isStaged = WEIGHT_QUADS % SLICE_THREADS == 0 || thread + i * SLICE_THREADS < WEIGHT_QUADS;
        const int further = isStaged ? i * (SLICE_THREADS / TILE_QUADS) : 0;
#if COMPUTED_WEIGHTS
        fetched->weights[i] = computedColumns(source, problem, tile, thread % TILE_QUADS * 4, step.tapNumber,
                                              step.channel + thread % WEIGHT_QUADS / TILE_QUADS + further);
#else
        fetched->weights[i] = block[further * BLOCK_QUADS];
#endif
    }
    UNROLL
    for (int i = 0; i < INPUT_FETCHES; ++i) {
#if FUSED_DEPTHWISE
        fetched->inputs[i] = filtered(source, filter, problem, origins[i], channel);
#elif GATHERED
        fetched->inputs[i] = gatheredQuad(source, problem, origins[i], channel);
#else
        fetched->inputs[i] = 0;
        if (tapIsInside(problem.window, origins[i], step.tap) & (channel < problem.channels))
            fetched->inputs[i] = loadChannels(source, problem, origins[i].offset + step.tap.offset, channel);
#endif
    }
}

INLINE void stage(const Fetched* fetched, __local float4* inputs, __local float4* weights, int thread) {
    UNROLL
    for (int i = 0; i < INPUT_FETCHES; ++i) {
        const int quad = thread + i * SLICE_THREADS;
        if (INPUT_QUADS % SLICE_THREADS == 0 || quad < INPUT_QUADS)
            inputs[quad / STEP_QUADS * INPUT_PITCH + quad % STEP_QUADS] = fetched->inputs[i];
    }
    UNROLL
    for (int i = 0; i < WEIGHT_FETCHES; ++i)
        if (WEIGHT_QUADS % SLICE_THREADS == 0 || thread + i * SLICE_THREADS < WEIGHT_QUADS)
            weights[thread + i * SLICE_THREADS] = fetched->weights[i];
}

// Both pointers are at the work-item's first row or column. Its others are interleaved with its neighbours'.
INLINE void multiply(float4 sums[THREAD_ROWS][THREAD_QUADS], const __local float4* inputs,
                     const __local float4* weights) {
#if defined(__GFX11__) || defined(__GFX12__)
    // For RDNA3 and RDNA4, clang reads a whole unrolled step ahead, and then spills.
#pragma unroll 2
#else
    UNROLL
#endif
    for (int quad = 0; quad < STEP_QUADS; ++quad) {
        float4 columns[4][THREAD_QUADS];
        UNROLL
        for (int i = 0; i < 4 * THREAD_QUADS; ++i)
            columns[i / THREAD_QUADS][i % THREAD_QUADS] = weights[quad * TILE_COLUMNS + i * COLUMN_THREADS];
        UNROLL
        for (int row = 0; row < THREAD_ROWS; ++row) {
            const float4 input = inputs[row * ROW_THREADS * INPUT_PITCH + quad];
            UNROLL
            for (int q = 0; q < THREAD_QUADS; ++q) {
                sums[row][q] = input.x * columns[0][q] + sums[row][q];
                sums[row][q] = input.y * columns[1][q] + sums[row][q];
                sums[row][q] = input.z * columns[2][q] + sums[row][q];
                sums[row][q] = input.w * columns[3][q] + sums[row][q];
            }
        }
    }
}

KERNEL product_tiled(PRODUCT_ARGUMENTS) {
    __local float4 shared[DEPTH_SPLIT * SLICE_QUADS];
    const Problem problem = OWN_PROBLEM;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem), TILE_ROWS, TILE_COLUMNS);
    const int slice = DEPTH_SPLIT > 1 ? (uint)get_local_id(0) / SLICE_THREADS : 0;
    const int thread = (uint)get_local_id(0) % SLICE_THREADS;
    // Each four work-items make a square. NVIDIA's cards then merge their reads of both operands.
    const int square = thread / 4;
    const int firstRow = square / (COLUMN_THREADS / 2) * 2 + thread / 2 % 2;
    const int firstQuad = square % (COLUMN_THREADS / 2) * 2 + thread % 2;
    __local float4* stagedInputs = shared + slice * STAGE_QUADS;
    __local float4* stagedWeights = stagedInputs + TILE_ROWS * INPUT_PITCH;
    const __global float4* block =
        weightQuadAt(weights, problem, tile, (uint)thread % TILE_QUADS, (uint)thread % WEIGHT_QUADS / TILE_QUADS);

    Place origins[INPUT_FETCHES];
    UNROLL
    for (int i = 0; i < INPUT_FETCHES; ++i)
        origins[i] = rowOrigin(problem, tile, (thread + i * SLICE_THREADS) / STEP_QUADS % TILE_ROWS);
    float4 sums[THREAD_ROWS][THREAD_QUADS];
    UNROLL
    for (int i = 0; i < THREAD_ROWS * THREAD_QUADS; ++i)
        sums[i / THREAD_QUADS][i % THREAD_QUADS] = 0;

    // A batch's problem and a long step's fetches leave no registers to load a split tile's bias ahead.
    const bool loadsBiasLate = BATCHED && DEPTH_STEP > 16 && DEPTH_SPLIT > 1;
    float4 biases[THREAD_QUADS];
    UNROLL
    for (int q = 0; q < THREAD_QUADS && !loadsBiasLate; ++q)
        biases[q] =
            biasInTile(weights, problem, tile, DEPTH_SPLIT > 1 ? splitColumn() : (firstQuad + q * COLUMN_THREADS) * 4);

    AWAIT_INPUTS;
    Fetched fetched;
    fetch(&fetched, source, FILTER, block, problem, tile, origins, thread, tile.firstStep + slice);
    for (int step = tile.firstStep; step < tile.firstStep + problem.shareSteps; step += DEPTH_SPLIT) {
        stage(&fetched, stagedInputs, stagedWeights, thread);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!FUSED_DEPTHWISE || step + DEPTH_SPLIT < problem.steps)
            fetch(&fetched, source, FILTER, block, problem, tile, origins, thread, step + DEPTH_SPLIT + slice);
        multiply(sums, stagedInputs + firstRow * INPUT_PITCH, stagedWeights + firstQuad);
        barrier(CLK_LOCAL_MEM_FENCE);
    }

#if POOLED
    UNROLL
    for (int i = 0; i < THREAD_ROWS / 4 * THREAD_QUADS; ++i) {
        const int first = i / THREAD_QUADS * 4;
        const int q = i % THREAD_QUADS;
        float4 largest = NOTHING_POOLED;
        UNROLL
        for (int corner = 0; corner < 4; ++corner)
            largest = pooledWith(largest, problem.epilogue, sums[first + corner][q], biases[q]);
        finishInTile(source, arena, problem, tile, firstRow + first * ROW_THREADS, (firstQuad + q * COLUMN_THREADS) * 4,
                     largest, 0);
    }
#else
    UNROLL
    for (int i = 0; i < THREAD_ROWS * THREAD_QUADS; ++i) {
        const int row = firstRow + i / THREAD_QUADS * ROW_THREADS;
        const int quad = firstQuad + i % THREAD_QUADS * COLUMN_THREADS;
        const float4 value = sums[i / THREAD_QUADS][i % THREAD_QUADS];
        if (DEPTH_SPLIT == 1)
            finishInTile(source, arena, problem, tile, row, quad * 4, value, biases[i % THREAD_QUADS]);
        else
            shared[slice * TILE_VECTORS + partialSumIndex(row, quad)] = value;
    }
#endif
#if DEPTH_SPLIT > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    const float4 bias = loadsBiasLate ? biasInTile(weights, problem, tile, splitColumn()) : biases[0];
    finishSplitTile(source, arena, problem, tile, shared, bias, earlyInputs(source, arena, problem, tile));
#endif
}
