// Large products on Hopper's warpgroups.
//   weights  [block of 32 columns][step][band of 8 columns][instruction][half][column][4 words]
//
//   pixels   global --------------> registers ----+
//                                                 +--> wgmma --> sums
//   weights  global --copy engine--> a ring of STAGES in local memory, which the tile's warpgroups share
//
// The pixels are the instruction's A, so each lane loads its quads as they lie, and padding costs only a predicate. The
// host permutes the weights to match, and so that a lane ends up with runs of four columns.
//
// A step is four instructions. Halves fill them with 64 channels. Floats have 16, split as in matrix_instruction.h: two
// instructions take the BF16 pairs and two the TF32 values, and the weights are stored in both forms.
// Tunables:
//   WARPGROUP_COLUMNS  the tile's columns: 32, 64, 96, 128 or 256
//   WARPGROUPS         each with 64 of the tile's rows
//   DEPTH_SPLIT        slices of such warpgroups that share the sum, each with a ring of its own
//   STAGES             at least 2
//   PIXEL_STAGES       if set, this many steps of pixels are on their way through local memory. That hides long waits,
//                      but leaves out the first-level cache, which a window's taps gain from
// Defines:
//   RUN_STEPS          steps of floats that the units add up, before the lanes add those to their sums. The units
//                      round towards zero, which would shrink a long sum
#define TILE_ROWS (WARPGROUPS * WARPGROUP_ROWS)
#define TILE_COLUMNS WARPGROUP_COLUMNS
#define SLOT_QUADS (INPUT_HALF ? 2 : 1)
#define CORNER_X_ROWS 1
#define CORNER_Y_ROWS 8
#define EARLY_TURNS (INPUT_HALF ? 2 : 1)

#include "device/warpgroup.h"
#include "pixel_loader.h"

#define BLOCKS (TILE_COLUMNS / 32)
#define BLOCK_QUADS (4 * BAND_QUADS)
#define STAGE_QUADS (BLOCKS * BLOCK_QUADS)
#define SUM_QUADS (DEPTH_SPLIT > 1 ? TILE_VECTORS : 1)
#define SLICE_QUADS (STAGES * STAGE_QUADS > SUM_QUADS ? STAGES * STAGE_QUADS : SUM_QUADS)
#define SLICE_THREADS (WARPGROUPS * WARPGROUP_SIZE)
#define LANE_QUADS (2 * SLOT_QUADS)

// One slice's weights on their way through local memory. The first lanes of BLOCKS subgroups each copy a block.
typedef struct {
    __local uint4* stages;
    Signal filled, drained; // one of each for every stage
    bool copies;
    __local uint4* ownBlock;
    const __global uint4* ownWeights;
    int firstStep, lastStep;
} Ring;

// A lane's quads of one step, for its two rows.
typedef struct {
    uint4 quads[SLOT_QUADS][2];
} Pixels;

INLINE void fillStage(Ring ring, int stage, int turn) {
    const uint step = min(ring.firstStep + turn, ring.lastStep);
    expectQuads(ring.filled + stage, BLOCK_QUADS);
    beginBulkCopy(ring.ownBlock + stage * STAGE_QUADS, ring.ownWeights + step * BLOCK_QUADS, BLOCK_QUADS,
                  ring.filled + stage);
}

INLINE void loadPixels(Pixels* pixels, SOURCE source, Problem problem, const Place* origins, Cursor* cursor) {
    UNROLL
    for (int i = 0; i < LANE_QUADS; ++i)
        pixels->quads[i / 2][i % 2] = loadPixelQuad(source, problem, origins[i % 2], furtherBy(*cursor, i / 2 * SLOTS));
    advance(cursor, problem.window);
}

INLINE void beginPixels(__local uint4* stage, SOURCE source, Problem problem, const Place* origins, Cursor* cursor) {
    UNROLL
    for (int i = 0; i < LANE_QUADS; ++i) {
        const Cursor own = furtherBy(*cursor, i / 2 * SLOTS);
        beginCopy(stage + i * GROUP_SIZE, pixelQuad(source, origins[i % 2], own),
                  pixelIsValid(problem, origins[i % 2], own), false);
    }
    closeCopyBatch();
    advance(cursor, problem.window);
}

// As [instruction][WORDS_OF_A].
INLINE void makeOperands(uint* a, const Pixels* pixels) {
    UNROLL
    for (int i = 0; i < LANE_QUADS; ++i) {
        const uint4 quad = pixels->quads[i / 2][i % 2];
        const uint words[4] = {quad.x, quad.y, quad.z, quad.w};
        UNROLL
        for (int word = 0; word < 4; ++word) {
            uint* place = a + i / 2 * 8 + 2 * word + i % 2;
            place[0] = INPUT_HALF ? words[word] : bfloatPair(as_float(words[word]), lowPart(words[word]));
            if (!INPUT_HALF)
                place[8] = words[word];
        }
    }
}

INLINE void beginStep(Subgroups subgroups, float* sums, bool adds, const uint* a, const __local uint4* stage) {
    const Matrix b = matrixAt(stage);
    openProducts();
    UNROLL
    for (int i = 0; i < 4; ++i) {
        const int floatFormat = i < 2 ? BFLOAT_PAIRS : TF32;
        beginProduct(subgroups, INPUT_HALF ? HALF_PAIRS : floatFormat, adds || i > 0, sums, a + i * WORDS_OF_A,
                     b + i * INSTRUCTION_QUADS);
    }
    closeProducts();
}

// Each warpgroup waits for its own step, while the others keep the units busy.
INLINE void accumulate(Subgroups subgroups, float* sums, Ring ring, __local uint4* ownPixels, SOURCE source,
                       Problem problem, const Place* origins, Cursor cursor) {
    const int turns = turnsOf(problem);
    Pixels pixels;
#if PIXEL_STAGES
    UNROLL
    for (int i = 0; i < PIXEL_STAGES - 1; ++i)
        beginPixels(ownPixels + i * LANE_QUADS * GROUP_SIZE, source, problem, origins, &cursor);
    int ready = 0;
    int vacant = (PIXEL_STAGES - 1) * LANE_QUADS * GROUP_SIZE;
#else
    loadPixels(&pixels, source, problem, origins, &cursor);
#endif
    float fresh[WARPGROUP_SUMS] = {0};
    float* products = INPUT_HALF ? sums : fresh;
    pinSums(products);
    int stage = 0;
    int phase = 0;
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) {
        uint a[4 * WORDS_OF_A];
#if PIXEL_STAGES
        awaitCopiesExcept(PIXEL_STAGES - 2);
        UNROLL
        for (int i = 0; i < LANE_QUADS; ++i)
            pixels.quads[i / 2][i % 2] = ownPixels[ready + i * GROUP_SIZE];
        makeOperands(a, &pixels);
#else
        makeOperands(a, &pixels);
        loadPixels(&pixels, source, problem, origins, &cursor);
#endif
        awaitSignal(ring.filled + stage, phase);
        beginStep(subgroups, products, INPUT_HALF || turn % RUN_STEPS != 0, a, ring.stages + stage * STAGE_QUADS);
#if PIXEL_STAGES
        beginPixels(ownPixels + vacant, source, problem, origins, &cursor);
        vacant = ready;
        ready = ready == (PIXEL_STAGES - 1) * LANE_QUADS * GROUP_SIZE ? 0 : ready + LANE_QUADS * GROUP_SIZE;
#endif
        if (ring.copies && turn > 0 && turn + STAGES - 1 < turns) {
            const int last = stage > 0 ? stage - 1 : STAGES - 1;
            awaitSignalAlone(ring.drained + last, phase ^ (stage == 0));
            fillStage(ring, last, turn + STAGES - 1);
        }
        awaitProducts(products);
        arriveAsSubgroup(ring.drained + stage);
        if (!INPUT_HALF && (turn % RUN_STEPS == RUN_STEPS - 1 || turn == turns - 1)) {
            UNROLL
            for (int i = 0; i < WARPGROUP_SUMS; ++i)
                sums[i] += fresh[i];
        }
        phase ^= stage == STAGES - 1;
        stage = stage == STAGES - 1 ? 0 : stage + 1;
    }
#if PIXEL_STAGES
    awaitCopiesExcept(0);
#endif
}

// Rows past the end read nothing. Were they to repeat the last one, every tile would ask for its cache line at once.
INLINE Place originOrPadding(Problem problem, Tile tile, int row) {
    Place origin = rowOrigin(problem, tile, row);
    origin.y = tile.row + pixelOfRow(row) < tile.endRow ? origin.y : problem.window.inputHeight;
    return origin;
}

#define OWN_QUADS (TILE_COLUMNS / 16)

INLINE int columnOfQuad(int quad) {
    return 16 * quad + 4 * laneSlot();
}

// `row` is 0 or 1.
INLINE float4 ownQuad(const float* sums, int row, int quad) {
    const float* own = sums + 8 * quad + 2 * row;
    return (float4)(own[0], own[1], own[4], own[5]);
}

// As many as there are registers to load everything for, before any is stored.
#define QUADS_TOGETHER (OWN_QUADS % 4 == 0 ? 4 : OWN_QUADS)

INLINE void finishQuads(SOURCE source, __global float* arena, SOURCE weights, Problem problem, Tile tile, int firstRow,
                        int firstQuad, const float* sums) {
    float4 biases[QUADS_TOGETHER];
    OwnInputs inputs[2 * QUADS_TOGETHER];
    UNROLL
    for (int i = 0; i < QUADS_TOGETHER; ++i) {
        const int column = columnOfQuad(firstQuad + i);
        biases[i] = biasInTile(weights, problem, tile, column);
        inputs[i] = ownInputsInTile(source, arena, problem, tile, firstRow, column);
        inputs[QUADS_TOGETHER + i] = ownInputsInTile(source, arena, problem, tile, firstRow + 8, column);
    }
    UNROLL
    for (int i = 0; i < 2 * QUADS_TOGETHER; ++i) {
        const int row = i / QUADS_TOGETHER;
        const int quad = firstQuad + i % QUADS_TOGETHER;
        finishWithInputs(source, arena, problem, tile, firstRow + 8 * row, columnOfQuad(quad), ownQuad(sums, row, quad),
                         biases[i % QUADS_TOGETHER], inputs[i]);
    }
}

INLINE float4 pooledQuad(SOURCE weights, Problem problem, Tile tile, const float* sums, int quad) {
    const float4 bias = biasInTile(weights, problem, tile, columnOfQuad(quad));
    const float4 upper = pooledWith(NOTHING_POOLED, problem.epilogue, ownQuad(sums, 0, quad), bias);
    return pooledWith(upper, problem.epilogue, ownQuad(sums, 1, quad), bias);
}

// One lane has a pixel's left corners and another its right ones. Each of the two finishes every other quad.
INLINE void finishPooled(Subgroups subgroups, SOURCE source, __global float* arena, SOURCE weights, Problem problem,
                         Tile tile, int firstRow, const float* sums) {
    const bool isRight = firstRow & CORNER_X_ROWS;
    UNROLL
    for (int quad = 0; quad < OWN_QUADS; quad += 2) {
        const float4 even = pooledQuad(weights, problem, tile, sums, quad);
        const float4 odd = pooledQuad(weights, problem, tile, sums, quad + 1);
        float theirs[4];
        vstore4(isRight ? even : odd, 0, theirs);
        UNROLL
        for (int i = 0; i < 4; ++i)
            theirs[i] = subgroupShuffle(subgroups, theirs[i], laneNumber() ^ SLOTS);
        finishInTile(source, arena, problem, tile, firstRow, columnOfQuad(quad + isRight),
                     largerOf(isRight ? odd : even, vload4(0, theirs)), 0);
    }
}

SUBGROUP_KERNEL product_warpgroup(PRODUCT_ARGUMENTS) {
    BEGIN_SUBGROUPS;
    __local uint4 shared[DEPTH_SPLIT * SLICE_QUADS] __attribute__((aligned(128)));
#if PIXEL_STAGES
    __local uint4 pixelStages[PIXEL_STAGES * LANE_QUADS * GROUP_SIZE];
#else
    __local uint4* pixelStages = shared;
#endif
    __local ulong signals[DEPTH_SPLIT][2][STAGES];
    const Problem problem = OWN_PROBLEM;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem), TILE_ROWS, TILE_COLUMNS);
    const int thread = (uint)get_local_id(0) % SLICE_THREADS;
    const int slice = DEPTH_SPLIT > 1 ? (uint)get_local_id(0) / SLICE_THREADS : 0;
    const int firstRow = thread / LANES * 16 + laneColumn();

    const int block = thread / LANES;
    __local uint4* stages = shared + slice * STAGES * STAGE_QUADS;
    const Ring ring = {stages,
                       signals[slice][0],
                       signals[slice][1],
                       laneNumber() == 0 && block < BLOCKS,
                       stages + block * BLOCK_QUADS,
                       (const __global uint4*)weights + (uint)blockStart(problem, tile, block, BLOCK_QUADS),
                       tile.firstStep + slice * turnsOf(problem),
                       problem.steps - 1};
    if (thread < STAGES) {
        initSignal(ring.filled + thread, BLOCKS);
        initSignal(ring.drained + thread, SLICE_THREADS / LANES);
    }
    publishSignals();
    for (int turn = 0; turn < min(STAGES, turnsOf(problem)) && ring.copies; ++turn)
        fillStage(ring, turn, turn);

    const Place origins[2] = {originOrPadding(problem, tile, firstRow), originOrPadding(problem, tile, firstRow + 8)};
    const EarlyInputs early = earlyInputs(source, arena, problem, tile);
    float sums[WARPGROUP_SUMS] = {0};
    accumulate(subgroups, sums, ring, pixelStages + get_local_id(0), source, problem, origins,
               firstCursor(problem, tile, slice, laneSlot()));

#if DEPTH_SPLIT > 1
    const float4 bias = biasInTile(weights, problem, tile, splitColumn());
    // The partial sums are about to take the stages' place.
    barrier(CLK_LOCAL_MEM_FENCE);
    __local float4* partialSums = (__local float4*)shared;
    // Without the zero, Oclgrind stores the vector before it is built, and reports that.
    UNROLL
    for (int i = 0; i < 2 * OWN_QUADS; ++i)
        partialSums[slice * TILE_VECTORS + partialSumIndex(firstRow + i % 2 * 8, (uint)columnOfQuad(i / 2) / 4)] =
            ownQuad(sums, i % 2, i / 2) + 0.0F;
    barrier(CLK_LOCAL_MEM_FENCE);
    finishSplitTile(source, arena, problem, tile, partialSums, bias, early);
#elif POOLED
    finishPooled(subgroups, source, arena, weights, problem, tile, firstRow, sums);
#else
    UNROLL
    for (int first = 0; first < OWN_QUADS; first += QUADS_TOGETHER)
        finishQuads(source, arena, weights, problem, tile, firstRow, first, sums);
#endif
}
