// Convolution on matrix units.
//   weights  [block of 32 columns][step][4 fragments][lane][4 words], halves if the input is
//
// The weights are the product's A and the pixels its B. A step is 64 bytes of one pixel, of which each of four lanes
// loads 16 as they lie; the host permutes the weights to match, and so that a lane ends up with 4 adjacent columns.
//
// FP32 keeps its accuracy and range as a TF32 product plus one BF16 product that restores what TF32 cut off:
//   a * b = high(a) * high(b) + low(a) * b + high(a) * low(b)
// Tunables:
//   ROW_FRAGMENTS, COLUMN_BLOCKS    fragments of 8 rows, and blocks of 32 columns, for each subgroup
//   ROW_SUBGROUPS, COLUMN_SUBGROUPS subgroups across the tile
//   DEPTH_SPLIT                     slices of such subgroups that share the sum; fills the device on small maps
//   STAGES                          steps in flight through local memory; 0 loads straight into registers, as
//   FUSED_DEPTHWISE needs
#define TILE_ROWS (ROW_SUBGROUPS * ROW_FRAGMENTS * 8)
#define TILE_COLUMNS (COLUMN_SUBGROUPS * COLUMN_BLOCKS * 32)

#if INPUT_HALF
#define LANE_CHANNELS 8
#else
#define LANE_CHANNELS 4
#endif
#define FILTER_VECTOR LANE_CHANNELS

#include "device/matrix_instruction.h"
#include "fused_depthwise.h"

#define STEP_CHANNELS (4 * LANE_CHANNELS)
#define SLICE_THREADS (ROW_SUBGROUPS * COLUMN_SUBGROUPS * LANES)
#define COLUMN_FRAGMENTS (2 * COLUMN_BLOCKS)

// Sizes in quads of four words.
#define BLOCK_QUADS (4 * LANES)
#define PIXEL_QUADS (TILE_ROWS * 4)
#define WEIGHT_QUADS (TILE_COLUMNS * 4)
#define STAGE_QUADS (PIXEL_QUADS + WEIGHT_QUADS)
#define SUM_QUADS (DEPTH_SPLIT > 1 ? TILE_VECTORS : 1)
#define SLICE_QUADS (STAGES * STAGE_QUADS > SUM_QUADS ? STAGES * STAGE_QUADS : SUM_QUADS)

// One step's operands. Each quad of pixels meets two fragments of weights, one for each half of it.
typedef struct {
    uint4 weights[COLUMN_FRAGMENTS][2];
    uint4 pixels[ROW_FRAGMENTS];
} Fragments;

typedef float4 Sums[COLUMN_FRAGMENTS][ROW_FRAGMENTS];

#if INPUT_HALF
INLINE void multiply(Subgroups subgroups, Sums sums, const Fragments* fragments) {
    UNROLL
    for (int part = 0; part < 2; ++part) {
        UNROLL
        for (int i = 0; i < COLUMN_FRAGMENTS * ROW_FRAGMENTS; ++i) {
            const int column = i / ROW_FRAGMENTS;
            const int row = i % ROW_FRAGMENTS;
            sums[column][row] =
                matrixMultiply(subgroups, HALF_PAIRS, sums[column][row], fragments->weights[column][part],
                               part == 0 ? fragments->pixels[row].lo : fragments->pixels[row].hi);
        }
    }
}
#else
INLINE uint4 bfloatPairs(float4 first, float4 second) {
    return (uint4)(bfloatPair(first.x, second.x), bfloatPair(first.y, second.y), bfloatPair(first.z, second.z),
                   bfloatPair(first.w, second.w));
}

INLINE float4 highPart(uint4 bits) {
    return as_float4(bits & TF32_BITS);
}

INLINE float4 lowPart(uint4 bits) {
    return as_float4(bits) - highPart(bits);
}

INLINE void multiply(Subgroups subgroups, Sums sums, const Fragments* fragments) {
    uint4 weightPairs[COLUMN_FRAGMENTS][2];
    UNROLL
    for (int i = 0; i < COLUMN_FRAGMENTS * 2; ++i) {
        const uint4 bits = fragments->weights[i / 2][i % 2];
        weightPairs[i / 2][i % 2] = bfloatPairs(lowPart(bits), highPart(bits));
    }
    UNROLL
    for (int row = 0; row < ROW_FRAGMENTS; ++row) {
        const uint4 pixels = fragments->pixels[row];
        const uint4 pixelPairs = bfloatPairs(as_float4(pixels), lowPart(pixels));
        UNROLL
        for (int column = 0; column < COLUMN_FRAGMENTS; ++column) {
            // Matrix units round towards zero, which would shrink a long sum. So each step starts afresh.
            float4 part = matrixMultiply(subgroups, BFLOAT_PAIRS, 0, weightPairs[column][0], pixelPairs.lo);
            part = matrixMultiply(subgroups, BFLOAT_PAIRS, part, weightPairs[column][1], pixelPairs.hi);
            part = matrixMultiply(subgroups, TF32, part, fragments->weights[column][0], pixels.lo);
            sums[column][row] += matrixMultiply(subgroups, TF32, part, fragments->weights[column][1], pixels.hi);
        }
    }
}
#endif

// Walks one slice's run of steps, by additions alone. Past the run's end, pixels are zero.
typedef struct {
    Place tap; // with the lane's channel in its offset
    int channel;
    int step, endStep;
} Cursor;

INLINE int turnsOf(Problem problem) {
    return DIVIDE_ROUNDING_UP((uint)problem.steps, DEPTH_SPLIT);
}

INLINE Cursor firstCursor(Problem problem, int slice) {
    const int number = slice * turnsOf(problem);
    const Step step = stepNumber(problem, number, STEP_CHANNELS);
    Cursor cursor = {step.tap, step.channel + laneNumber() % 4 * LANE_CHANNELS, number,
                     min(number + turnsOf(problem), problem.steps)};
    cursor.tap.offset += cursor.channel;
    return cursor;
}

INLINE void advance(Cursor* cursor, WindowLayout window) {
    const Place last = tapAt(window, window.height - 1, window.width.value - 1);
    const bool endsLine = FUSED_DEPTHWISE || cursor->tap.x == last.x;
    const bool endsWindow = FUSED_DEPTHWISE || (endsLine & (cursor->tap.y == last.y));
    const int toNextLine = window.dilationY * window.yStride - last.x * window.xStride;
    const int withinWindow = endsLine ? toNextLine : window.dilationX * window.xStride;
    cursor->tap.offset += endsWindow ? STEP_CHANNELS - last.offset : withinWindow;
    cursor->tap.x = endsLine ? 0 : cursor->tap.x + window.dilationX;
    cursor->tap.y = endsWindow ? 0 : cursor->tap.y + (endsLine ? window.dilationY : 0);
    cursor->channel += endsWindow ? STEP_CHANNELS : 0;
    ++cursor->step;
}

INLINE bool hasChannels(Problem problem, Cursor cursor) {
    return (cursor.channel < problem.channels) & (cursor.step < cursor.endStep);
}

INLINE bool pixelIsValid(Problem problem, Place origin, Cursor cursor) {
    return tapIsInside(problem.window, origin, cursor.tap) & hasChannels(problem, cursor);
}

// Only to be read if the pixel is valid.
INLINE const __global uint4* pixelQuad(SOURCE source, Place origin, Cursor cursor) {
    const uint offset = origin.offset + cursor.tap.offset;
    return INPUT_HALF ? (const __global uint4*)((const __global ushort*)source + offset)
                      : (const __global uint4*)(source + offset);
}

// The first quad of one of the tile's blocks. Blocks past the end repeat the last one.
INLINE int blockStart(Problem problem, Tile tile, int block) {
    const int blocks = DIVIDE_ROUNDING_UP(problem.columns, 32);
    const int inGroup = min((tile.column - tile.group * problem.columns) / 32 + block, blocks - 1);
    return problem.weightOffset / 4 + (tile.group * blocks + inGroup) * problem.steps * BLOCK_QUADS;
}

INLINE const __global uint4* weightQuad(SOURCE weights, int start, Cursor cursor) {
    return (const __global uint4*)weights + (uint)(start + min(cursor.step, cursor.endStep - 1) * BLOCK_QUADS);
}

#if STAGES
#define PIXEL_COPIES DIVIDE_ROUNDING_UP(PIXEL_QUADS, SLICE_THREADS)
#define WEIGHT_COPIES DIVIDE_ROUNDING_UP(WEIGHT_QUADS, SLICE_THREADS)

// Free of branches, so that its instructions can fill the gaps between the products.
INLINE void beginStage(__local uint4* stage, SOURCE source, SOURCE weights, Problem problem, const Place* origins,
                       const int* weightStarts, int thread, Cursor* cursor) {
    UNROLL
    for (int i = 0; i < PIXEL_COPIES; ++i)
        if (PIXEL_QUADS % SLICE_THREADS == 0 || thread + i * SLICE_THREADS < PIXEL_QUADS)
            beginCopy(stage + thread + i * SLICE_THREADS, pixelQuad(source, origins[i], *cursor),
                      pixelIsValid(problem, origins[i], *cursor), true);
    UNROLL
    for (int i = 0; i < WEIGHT_COPIES; ++i)
        if (WEIGHT_QUADS % SLICE_THREADS == 0 || thread + i * SLICE_THREADS < WEIGHT_QUADS)
            beginCopy(stage + PIXEL_QUADS + thread + i * SLICE_THREADS, weightQuad(weights, weightStarts[i], *cursor),
                      cursor->step < cursor->endStep, false);
    closeCopyBatch();
    advance(cursor, problem.window);
}

INLINE void accumulate(Subgroups subgroups, Sums sums, __local uint4* shared, SOURCE source, __global float* arena,
                       SOURCE weights, Problem problem, Tile tile, int slice, int firstRow, int firstBlock) {
    const int thread = (uint)get_local_id(0) % SLICE_THREADS;
    __local uint4* stages = shared + slice * STAGES * STAGE_QUADS;
    Place origins[PIXEL_COPIES];
    UNROLL
    for (int i = 0; i < PIXEL_COPIES; ++i)
        origins[i] = rowOrigin(problem, tile, (thread + i * SLICE_THREADS) / 4);
    int weightStarts[WEIGHT_COPIES];
    UNROLL
    for (int i = 0; i < WEIGHT_COPIES; ++i) {
        const uint quad = thread + i * SLICE_THREADS;
        weightStarts[i] = blockStart(problem, tile, quad / BLOCK_QUADS) + quad % BLOCK_QUADS;
    }

    Cursor cursor = firstCursor(problem, slice);
    UNROLL
    for (int stage = 0; stage < STAGES - 1; ++stage)
        beginStage(stages + stage * STAGE_QUADS, source, weights, problem, origins, weightStarts, thread, &cursor);
    int ready = 0;
    int vacant = (STAGES - 1) * STAGE_QUADS;
#pragma unroll 1
    for (int turn = turnsOf(problem); turn > 0; --turn) {
        awaitCopiesExcept(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        const __local uint4* own = stages + ready + laneNumber();
        Fragments fragments;
        UNROLL
        for (int i = 0; i < COLUMN_FRAGMENTS * 2; ++i)
            fragments.weights[i / 2][i % 2] = own[PIXEL_QUADS + firstBlock * BLOCK_QUADS + i * LANES];
        UNROLL
        for (int i = 0; i < ROW_FRAGMENTS; ++i)
            fragments.pixels[i] = own[firstRow * 4 + i * LANES];

        beginStage(stages + vacant, source, weights, problem, origins, weightStarts, thread, &cursor);
        multiply(subgroups, sums, &fragments);
        vacant = ready;
        ready = ready == (STAGES - 1) * STAGE_QUADS ? 0 : ready + STAGE_QUADS;
    }
    // The partial sums are about to take the stages' place.
    awaitCopiesExcept(0);
    if (DEPTH_SPLIT > 1)
        barrier(CLK_LOCAL_MEM_FENCE);
}
#else
#if FUSED_DEPTHWISE
INLINE uint4 asQuad(__global float* arena, Filtered values) {
#if INPUT_HALF
    uint4 bits;
    vstore_half8_rte(values, 0, (half*)&bits);
    noteOverflow(arena, fmax(fabs(values.lo), fabs(values.hi)));
    return bits;
#else
    return as_uint4(values);
#endif
}
#endif

INLINE void load(Fragments* fragments, SOURCE source, __global float* arena, SOURCE weights, Problem problem,
                 const Place* origins, const int* weightStarts, Cursor* cursor) {
    UNROLL
    for (int i = 0; i < COLUMN_FRAGMENTS * 2; ++i)
        fragments->weights[i / 2][i % 2] = weightQuad(weights, weightStarts[i / 4], *cursor)[i % 4 * LANES];
    UNROLL
    for (int i = 0; i < ROW_FRAGMENTS; ++i) {
#if FUSED_DEPTHWISE
        fragments->pixels[i] = asQuad(arena, filtered(source, weights, problem, origins[i], cursor->channel));
#else
        fragments->pixels[i] = 0;
        if (pixelIsValid(problem, origins[i], *cursor))
            fragments->pixels[i] = *pixelQuad(source, origins[i], *cursor);
#endif
    }
    advance(cursor, problem.window);
}

INLINE void accumulate(Subgroups subgroups, Sums sums, __local uint4* shared, SOURCE source, __global float* arena,
                       SOURCE weights, Problem problem, Tile tile, int slice, int firstRow, int firstBlock) {
    Place origins[ROW_FRAGMENTS];
    UNROLL
    for (int i = 0; i < ROW_FRAGMENTS; ++i)
        origins[i] = rowOrigin(problem, tile, firstRow + i * 8 + laneNumber() / 4);
    int weightStarts[COLUMN_BLOCKS];
    UNROLL
    for (int i = 0; i < COLUMN_BLOCKS; ++i)
        weightStarts[i] = blockStart(problem, tile, firstBlock + i) + laneNumber();

    Cursor cursor = firstCursor(problem, slice);
    // Within a frame the weights are far off in memory, and each step would wait for its own. The first row of tiles
    // asks for them all at once. A recurrence's are either still cached from the last step, or too many to cache.
#if !RECURRENT
    if (tile.row + firstRow == 0) {
        const int lineQuads = 8;
        const int end = cursor.endStep * BLOCK_QUADS;
        for (int quad = (cursor.step + 1) * BLOCK_QUADS + laneNumber() * lineQuads; quad < end;
             quad += LANES * lineQuads) {
            UNROLL
            for (int i = 0; i < COLUMN_BLOCKS; ++i)
                prefetchLine((const __global uint4*)weights + (uint)(weightStarts[i] - laneNumber() + quad));
        }
    }
#endif
    Fragments even;
#if FUSED_DEPTHWISE
    // Filtering keeps enough loads in flight, and needs the registers.
#pragma unroll 1
    for (int turn = turnsOf(problem); turn > 0; --turn) {
        load(&even, source, arena, weights, problem, origins, weightStarts, &cursor);
        multiply(subgroups, sums, &even);
    }
#else
    // Two sets of registers take turns at being loaded and multiplied.
    Fragments odd;
    load(&even, source, arena, weights, problem, origins, weightStarts, &cursor);
#pragma unroll 1
    for (int turn = turnsOf(problem); turn > 1; turn -= 2) {
        load(&odd, source, arena, weights, problem, origins, weightStarts, &cursor);
        multiply(subgroups, sums, &even);
        load(&even, source, arena, weights, problem, origins, weightStarts, &cursor);
        multiply(subgroups, sums, &odd);
    }
    if (turnsOf(problem) % 2 == 1)
        multiply(subgroups, sums, &even);
#endif
}
#endif

KERNEL product_matrix(PRODUCT_ARGUMENTS) {
    BEGIN_SUBGROUPS;
    __local uint4 shared[DEPTH_SPLIT * SLICE_QUADS];
    const Problem problem = OWN_PROBLEM;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem), TILE_ROWS, TILE_COLUMNS);
    const uint subgroup = (uint)get_local_id(0) / LANES;
    const int firstBlock = subgroup % COLUMN_SUBGROUPS * COLUMN_BLOCKS;
    const int firstRow = subgroup / COLUMN_SUBGROUPS % ROW_SUBGROUPS * ROW_FRAGMENTS * 8;
    const int slice = DEPTH_SPLIT > 1 ? subgroup / (COLUMN_SUBGROUPS * ROW_SUBGROUPS) : 0;

    float4 biases[COLUMN_BLOCKS];
    UNROLL
    for (int block = 0; block < COLUMN_BLOCKS; ++block)
        biases[block] = biasInTile(weights, problem, tile,
                                   DEPTH_SPLIT > 1 ? splitColumn() : (firstBlock + block) * 32 + laneNumber() / 4 * 4);
    Sums sums;
    UNROLL
    for (int i = 0; i < COLUMN_FRAGMENTS * ROW_FRAGMENTS; ++i)
        sums[i / ROW_FRAGMENTS][i % ROW_FRAGMENTS] = 0;
    accumulate(subgroups, sums, shared, source, arena, weights, problem, tile, slice, firstRow, firstBlock);

    __local float4* partialSums = (__local float4*)shared;
    UNROLL
    for (int i = 0; i < ROW_FRAGMENTS * 2; ++i) {
        const int row = firstRow + i / 2 * 8 + laneNumber() % 4 * 2 + i % 2;
        UNROLL
        for (int block = 0; block < COLUMN_BLOCKS; ++block) {
            const float4 left = sums[2 * block][i / 2];
            const float4 right = sums[2 * block + 1][i / 2];
            const float4 value = i % 2 == 0 ? (float4)(left.even, right.even) : (float4)(left.odd, right.odd);
            const int quad = (firstBlock + block) * 8 + laneNumber() / 4;
            if (DEPTH_SPLIT == 1)
                finishInTile(source, arena, weights, problem, tile, row, quad * 4, value, biases[block]);
            else
                partialSums[slice * TILE_VECTORS + partialSumIndex(row, quad)] = value;
        }
    }
#if DEPTH_SPLIT > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    finishSplitTile(source, arena, weights, problem, tile, partialSums, biases[0]);
#endif
}
