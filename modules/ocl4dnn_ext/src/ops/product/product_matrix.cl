// Products on matrix units, for any instruction that matrix_instruction.h describes.
//   weights  [block of 32 columns][step][quad][lane][4 words], halves if the input is
//
// The weights are the instruction's A and the pixels its B. In a step each lane loads one or two quads of a pixel as
// they lie, which feed PARTS instructions. The host permutes the weights to match, and so that a lane ends up with
// adjacent columns. Computed weights are permuted in registers.
// Tunables:
//   ROW_FRAGMENTS, COLUMN_BLOCKS    fragments of MATRIX_N rows, and blocks of 32 columns, for each subgroup
//   ROW_SUBGROUPS, COLUMN_SUBGROUPS subgroups across the tile
//   DEPTH_SPLIT                     slices of such subgroups that share the sum; fills the device on small maps
//   STAGES                          steps in flight through local memory; 0 loads straight into registers, as a
//                                   fused depthwise convolution, gathered pixels and computed weights need
// Defines:
//   WEIGHTS_HOLD_QUADS              computed weights have adjacent channels, in aligned quads
#define TILE_ROWS (ROW_SUBGROUPS * ROW_FRAGMENTS * MATRIX_N)
#define TILE_COLUMNS (COLUMN_SUBGROUPS * COLUMN_BLOCKS * 32)
#define SLOT_QUADS DIVIDE_ROUNDING_UP(WORDS_OF_B, 4)
// So that a lane holds all four corners of a pooled pixel, as consecutive rows of its own.
#define CORNER_X_ROWS (COLUMNS_OF_SUMS == 2 ? 1 : MATRIX_N)
#define CORNER_Y_ROWS (2 * MATRIX_N / COLUMNS_OF_SUMS)

#include "pixel_loader.h"

#define FILTER_VECTOR QUAD_CHANNELS
#include "fused_depthwise.h"

#define PARTS (4 * SLOT_QUADS / WORDS_OF_B)
#define SLICE_THREADS (ROW_SUBGROUPS * COLUMN_SUBGROUPS * LANES)
#define BLOCK_FRAGMENTS (32 / MATRIX_M)
#define COLUMN_FRAGMENTS (BLOCK_FRAGMENTS * COLUMN_BLOCKS)
// Adjacent columns of a block whose sums one lane holds.
#define LANE_COLUMNS (BLOCK_FRAGMENTS * ROWS_OF_SUMS)

// Sizes in quads of four words.
#define BLOCK_QUADS (32 * STEP_QUADS)
#define LANE_QUADS (BLOCK_QUADS / LANES)
#define PIXEL_QUADS (TILE_ROWS * STEP_QUADS)
#define WEIGHT_QUADS (TILE_COLUMNS * STEP_QUADS)
#define STAGE_QUADS (PIXEL_QUADS + WEIGHT_QUADS)
#define SUM_QUADS (DEPTH_SPLIT > 1 ? TILE_VECTORS : 1)
#define SLICE_QUADS (STAGES * STAGE_QUADS > SUM_QUADS ? STAGES * STAGE_QUADS : SUM_QUADS)

// One step's operands.
typedef struct {
    uint weights[COLUMN_FRAGMENTS * PARTS * WORDS_OF_A];
    uint pixels[ROW_FRAGMENTS * SLOT_QUADS * 4];
} Fragments;

#define WORDS_OF_PART(weights, column, part) ((weights) + ((column)*PARTS + (part)) * WORDS_OF_A)

typedef float Sums[COLUMN_FRAGMENTS][ROW_FRAGMENTS][LANE_SUMS];

INLINE void setQuad(uint* words, int number, uint4 quad) {
    words[4 * number] = quad.x;
    words[4 * number + 1] = quad.y;
    words[4 * number + 2] = quad.z;
    words[4 * number + 3] = quad.w;
}

#if INPUT_HALF
INLINE void multiply(Subgroups subgroups, Sums sums, const Fragments* fragments) {
    UNROLL
    for (int part = 0; part < PARTS; ++part) {
        UNROLL
        for (int i = 0; i < COLUMN_FRAGMENTS * ROW_FRAGMENTS; ++i) {
            const int column = i / ROW_FRAGMENTS;
            const int row = i % ROW_FRAGMENTS;
            matrixMultiply(subgroups, HALF_PAIRS, sums[column][row], WORDS_OF_PART(fragments->weights, column, part),
                           fragments->pixels + (row * PARTS + part) * WORDS_OF_B);
        }
    }
}
#else
INLINE void multiply(Subgroups subgroups, Sums sums, const Fragments* fragments) {
    uint weightPairs[COLUMN_FRAGMENTS * PARTS * WORDS_OF_A];
    UNROLL
    for (int i = 0; i < COLUMN_FRAGMENTS * PARTS * WORDS_OF_A; ++i)
        weightPairs[i] = bfloatPair(lowPart(fragments->weights[i]), highPart(fragments->weights[i]));
    UNROLL
    for (int row = 0; row < ROW_FRAGMENTS; ++row) {
        const uint* pixels = fragments->pixels + 4 * row;
        uint pixelPairs[4];
        UNROLL
        for (int i = 0; i < 4; ++i)
            pixelPairs[i] = bfloatPair(as_float(pixels[i]), lowPart(pixels[i]));
        UNROLL
        for (int column = 0; column < COLUMN_FRAGMENTS; ++column) {
            // Matrix units round towards zero, which would shrink a long sum. So each step starts afresh.
            float fresh[LANE_SUMS];
            UNROLL
            for (int i = 0; i < LANE_SUMS; ++i)
                fresh[i] = 0;
            UNROLL
            for (int part = 0; part < PARTS; ++part)
                matrixMultiply(subgroups, BFLOAT_PAIRS, fresh, WORDS_OF_PART(weightPairs, column, part),
                               pixelPairs + part * WORDS_OF_B);
            UNROLL
            for (int part = 0; part < PARTS; ++part)
                matrixMultiply(subgroups, TF32, fresh, WORDS_OF_PART(fragments->weights, column, part),
                               pixels + part * WORDS_OF_B);
            UNROLL
            for (int i = 0; i < LANE_SUMS; ++i)
                sums[column][row][i] += fresh[i];
        }
    }
}
#endif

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
                       SOURCE weights, SOURCE filter, Problem problem, Tile tile, int slice, int firstRow,
                       int firstBlock, EarlyInputs* early) {
    const int thread = (uint)get_local_id(0) % SLICE_THREADS;
    __local uint4* stages = shared + slice * STAGES * STAGE_QUADS;
    Place origins[PIXEL_COPIES];
    UNROLL
    for (int i = 0; i < PIXEL_COPIES; ++i)
        origins[i] = rowOrigin(problem, tile, (thread + i * SLICE_THREADS) / STEP_QUADS);
    int weightStarts[WEIGHT_COPIES];
    UNROLL
    for (int i = 0; i < WEIGHT_COPIES; ++i) {
        const uint quad = thread + i * SLICE_THREADS;
        weightStarts[i] = blockStart(problem, tile, quad / BLOCK_QUADS, BLOCK_QUADS) + quad % BLOCK_QUADS;
    }

    Cursor cursor = firstCursor(problem, tile, slice, thread % STEP_QUADS);
    AWAIT_INPUTS;
    UNROLL
    for (int stage = 0; stage < STAGES - 1; ++stage)
        beginStage(stages + stage * STAGE_QUADS, source, weights, problem, origins, weightStarts, thread, &cursor);
    *early = earlyInputs(source, arena, problem, tile);
    int ready = 0;
    int vacant = (STAGES - 1) * STAGE_QUADS;
#pragma unroll 1
    for (int turn = turnsOf(problem); turn > 0; --turn) {
        awaitCopiesExcept(STAGES - 2);
        barrier(CLK_LOCAL_MEM_FENCE);
        const __local uint4* own = stages + ready;
        Fragments fragments;
        UNROLL
        for (int i = 0; i < COLUMN_BLOCKS * LANE_QUADS; ++i)
            setQuad(fragments.weights, i, own[PIXEL_QUADS + firstBlock * BLOCK_QUADS + i * LANES + laneNumber()]);
        UNROLL
        for (int i = 0; i < ROW_FRAGMENTS * SLOT_QUADS; ++i)
            setQuad(fragments.pixels, i,
                    own[(firstRow + i / SLOT_QUADS * MATRIX_N + laneColumn()) * STEP_QUADS + laneSlot() * SLOT_QUADS +
                        i % SLOT_QUADS]);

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

#if COMPUTED_WEIGHTS
// The lane's channels of one column, which are of the input's type.
INLINE void loadComputedQuad(uint* words, SOURCE source, Problem problem, Tile tile, int column, Cursor cursor) {
    int step = cursor.step;
    const uint offset = computedOffset(problem, tile, column, peel(&step, problem.window.taps), cursor.channel);
    const __global ushort* halves = (const __global ushort*)source + offset;
    const int stride = problem.computed.channelStride;
#if WEIGHTS_HOLD_QUADS
    setQuad(words, 0, INPUT_HALF ? *(const __global uint4*)halves : *(const __global uint4*)(source + offset));
#else
    UNROLL
    for (int i = 0; i < 4; ++i)
        words[i] = INPUT_HALF ? upsample(halves[(2 * i + 1) * stride], halves[2 * i * stride])
                              : as_uint(source[offset + i * stride]);
#endif
}

// Puts the words where the host would have packed them.
INLINE void loadComputedWeights(uint* weights, SOURCE source, Problem problem, Tile tile, int firstBlock,
                                Cursor cursor) {
    UNROLL
    for (int i = 0; i < COLUMN_FRAGMENTS * ROWS_OF_A; ++i) {
        const int fragment = i / ROWS_OF_A;
        const int row = laneColumn() + i % ROWS_OF_A * MATRIX_N;
        const int column = (firstBlock + fragment / BLOCK_FRAGMENTS) * 32 + ownerOfRow(row) * LANE_COLUMNS +
                           fragment % BLOCK_FRAGMENTS * ROWS_OF_SUMS + placeOfRow(row);
        uint words[4];
        loadComputedQuad(words, source, problem, tile, column, cursor);
        UNROLL
        for (int word = 0; word < 4; ++word)
            weights[(fragment * 4 + word) * ROWS_OF_A + i % ROWS_OF_A] = hasChannels(problem, cursor) ? words[word] : 0;
    }
}
#endif

INLINE void loadPackedWeights(Fragments* fragments, SOURCE weights, const int* weightStarts, Cursor cursor) {
#if !COMPUTED_WEIGHTS
    UNROLL
    for (int i = 0; i < COLUMN_BLOCKS * LANE_QUADS; ++i)
        setQuad(fragments->weights, i,
                weightQuad(weights, weightStarts[i / LANE_QUADS], cursor)[i % LANE_QUADS * LANES]);
#endif
}

// All of a step that lies in the arena.
INLINE void loadInputs(Fragments* fragments, SOURCE source, __global float* arena, SOURCE filter, Problem problem,
                       Tile tile, int firstBlock, const Place* origins, Cursor* cursor) {
#if COMPUTED_WEIGHTS
    loadComputedWeights(fragments->weights, source, problem, tile, firstBlock, *cursor);
#endif
    UNROLL
    for (int i = 0; i < ROW_FRAGMENTS * SLOT_QUADS; ++i) {
        const Place origin = origins[i / SLOT_QUADS];
        const Cursor own = furtherBy(*cursor, i % SLOT_QUADS);
#if FUSED_DEPTHWISE
        const uint4 quad = asQuad(arena, filtered(source, filter, problem, origin, own.channel));
#else
        const uint4 quad = loadPixelQuad(source, problem, origin, own);
#endif
        setQuad(fragments->pixels, i, quad);
    }
    advance(cursor, problem.window);
}

INLINE void accumulate(Subgroups subgroups, Sums sums, __local uint4* shared, SOURCE source, __global float* arena,
                       SOURCE weights, SOURCE filter, Problem problem, Tile tile, int slice, int firstRow,
                       int firstBlock, EarlyInputs* early) {
    Place origins[ROW_FRAGMENTS];
    UNROLL
    for (int i = 0; i < ROW_FRAGMENTS; ++i)
        origins[i] = rowOrigin(problem, tile, firstRow + i * MATRIX_N + laneColumn());
    int weightStarts[COLUMN_BLOCKS];
    UNROLL
    for (int i = 0; i < COLUMN_BLOCKS; ++i)
        weightStarts[i] = blockStart(problem, tile, firstBlock + i, BLOCK_QUADS) + laneNumber();

    Cursor cursor = firstCursor(problem, tile, slice, laneSlot() * SLOT_QUADS);
    // Within a frame the weights are far off in memory, and each step would wait for its own. The first row of tiles
    // asks for them all at once; in a chain, that is left to the stage before. A recurrence's are either still cached
    // from the last step, or too many to cache.
#if !OWN_EPILOGUE && !COMPUTED_WEIGHTS && !AWAITS_IN_STAGES
    if (tile.row + firstRow == 0) {
        const int lineQuads = 8;
        const int end = cursor.endStep * BLOCK_QUADS;
#pragma unroll 1
        for (int quad = (cursor.step + 1) * BLOCK_QUADS + laneNumber() * lineQuads; quad < end;
             quad += LANES * lineQuads) {
            UNROLL
            for (int i = 0; i < COLUMN_BLOCKS; ++i)
                prefetchLine((const __global uint4*)weights + (uint)(weightStarts[i] - laneNumber() + quad));
        }
    }
#endif
#define LOAD_WEIGHTS(fragments) loadPackedWeights(&fragments, weights, weightStarts, cursor)
#define LOAD_INPUTS(fragments)                                                                                         \
    loadInputs(&fragments, source, arena, filter, problem, tile, firstBlock, origins, &cursor)
    // The first weights come during the wait.
    Fragments even;
    LOAD_WEIGHTS(even);
    AWAIT_INPUTS;
#if !INPUT_HALF || FUSED_DEPTHWISE || SLOT_QUADS > 1
    // FP32's high and low parts, a filter or Intel's large fragments leave no registers for a second set.
    *early = earlyInputs(source, arena, problem, tile);
#pragma unroll 1
    for (int turn = turnsOf(problem); turn > 0; --turn) {
        LOAD_INPUTS(even);
        multiply(subgroups, sums, &even);
        if (turn > 1)
            LOAD_WEIGHTS(even);
    }
#else
    // Two sets of registers take turns at being loaded and multiplied.
    Fragments odd;
    LOAD_INPUTS(even);
    *early = earlyInputs(source, arena, problem, tile);
#pragma unroll 1
    for (int turn = turnsOf(problem); turn > 1; turn -= 2) {
        LOAD_WEIGHTS(odd);
        LOAD_INPUTS(odd);
        multiply(subgroups, sums, &even);
        LOAD_WEIGHTS(even);
        LOAD_INPUTS(even);
        multiply(subgroups, sums, &odd);
    }
    if (turnsOf(problem) % 2 == 1)
        multiply(subgroups, sums, &even);
#endif
}
#endif

// A lane's sums, by its own rows and columns of the tile. Those columns come in OWN_QUADS runs of four.
#define OWN_QUADS (COLUMN_BLOCKS * LANE_COLUMNS / 4)

INLINE float ownSum(Sums sums, int row, int column) {
    return sums[column / ROWS_OF_SUMS][row / COLUMNS_OF_SUMS]
               [column % ROWS_OF_SUMS * COLUMNS_OF_SUMS + row % COLUMNS_OF_SUMS];
}

INLINE float4 ownQuad(Sums sums, int row, int quad) {
    return (float4)(ownSum(sums, row, 4 * quad), ownSum(sums, row, 4 * quad + 1), ownSum(sums, row, 4 * quad + 2),
                    ownSum(sums, row, 4 * quad + 3));
}

INLINE int columnOfQuad(int firstBlock, int quad) {
    return (firstBlock + 4 * quad / LANE_COLUMNS) * 32 + rowOwner() * LANE_COLUMNS + 4 * quad % LANE_COLUMNS;
}

SUBGROUP_KERNEL product_matrix(PRODUCT_ARGUMENTS) {
    BEGIN_SUBGROUPS;
    __local uint4 shared[DEPTH_SPLIT * SLICE_QUADS];
    const Problem problem = OWN_PROBLEM;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem), TILE_ROWS, TILE_COLUMNS);
    const uint subgroup = (uint)get_local_id(0) / LANES;
    const int firstBlock = subgroup % COLUMN_SUBGROUPS * COLUMN_BLOCKS;
    const int firstRow = subgroup / COLUMN_SUBGROUPS % ROW_SUBGROUPS * ROW_FRAGMENTS * MATRIX_N;
    const int slice = DEPTH_SPLIT > 1 ? subgroup / (COLUMN_SUBGROUPS * ROW_SUBGROUPS) : 0;

    // Where a lane has a whole block's columns, there is no room to load their biases ahead.
    const bool loadsBiasesAhead = LANE_COLUMNS < 32 || DEPTH_SPLIT > 1;
    float4 biases[OWN_QUADS];
    UNROLL
    for (int quad = 0; quad < OWN_QUADS && loadsBiasesAhead; ++quad)
        biases[quad] =
            biasInTile(weights, problem, tile, DEPTH_SPLIT > 1 ? splitColumn() : columnOfQuad(firstBlock, quad));
    Sums sums;
    UNROLL
    for (int i = 0; i < COLUMN_FRAGMENTS * ROW_FRAGMENTS * LANE_SUMS; ++i)
        sums[i / LANE_SUMS / ROW_FRAGMENTS][i / LANE_SUMS % ROW_FRAGMENTS][i % LANE_SUMS] = 0;
    EarlyInputs early;
    accumulate(subgroups, sums, shared, source, arena, weights, FILTER, problem, tile, slice, firstRow, firstBlock,
               &early);

    __local float4* partialSums = (__local float4*)shared;
    UNROLL
    for (int i = 0; i < ROW_FRAGMENTS * COLUMNS_OF_SUMS; i += POOLED ? 4 : 1) {
        const int row = firstRow + i / COLUMNS_OF_SUMS * MATRIX_N + sumColumn(i % COLUMNS_OF_SUMS);
        UNROLL
        for (int quad = 0; quad < OWN_QUADS; ++quad) {
            const int column = columnOfQuad(firstBlock, quad);
            const float4 bias = loadsBiasesAhead ? biases[quad] : biasInTile(weights, problem, tile, column);
            float4 value = POOLED ? NOTHING_POOLED : ownQuad(sums, i, quad);
#if POOLED
            UNROLL
            for (int corner = 0; corner < 4; ++corner)
                value = pooledWith(value, problem.epilogue, ownQuad(sums, i + corner, quad), bias);
#endif
            // Without the zero, Oclgrind stores the vector before it is built, and reports that.
            if (DEPTH_SPLIT == 1)
                finishInTile(source, arena, problem, tile, row, column, value, bias);
            else
                partialSums[slice * TILE_VECTORS + partialSumIndex(row, (uint)column / 4)] = value + 0.0F;
        }
    }
#if DEPTH_SPLIT > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    finishSplitTile(source, arena, problem, tile, partialSums, biases[0], early);
#endif
}
