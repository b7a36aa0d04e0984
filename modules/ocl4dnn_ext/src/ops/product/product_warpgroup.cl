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
//   WARPGROUP_COLUMNS  the tile's columns: 32, 64, 96 or 128
//   WARPGROUPS         each with 64 of the tile's rows
//   DEPTH_SPLIT        slices of such warpgroups that share the sum, each with a ring of its own
//   STAGES             at least 2
#define TILE_ROWS (WARPGROUPS * WARPGROUP_ROWS)
#define TILE_COLUMNS WARPGROUP_COLUMNS
#define SLOT_QUADS (INPUT_HALF ? 2 : 1)

#include "device/warpgroup.h"
#include "pixel_loader.h"

#define BLOCKS (TILE_COLUMNS / 32)
#define BLOCK_QUADS (4 * BAND_QUADS)
#define STAGE_QUADS (BLOCKS * BLOCK_QUADS)
#define SUM_QUADS (DEPTH_SPLIT > 1 ? TILE_VECTORS : 1)
#define SLICE_QUADS (STAGES * STAGE_QUADS > SUM_QUADS ? STAGES * STAGE_QUADS : SUM_QUADS)
#define SLICE_THREADS (WARPGROUPS * WARPGROUP_SIZE)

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
    for (int i = 0; i < 2 * SLOT_QUADS; ++i)
        pixels->quads[i / 2][i % 2] = loadPixelQuad(source, problem, origins[i % 2], furtherBy(*cursor, i / 2 * SLOTS));
    advance(cursor, problem.window);
}

// As [instruction][WORDS_OF_A].
INLINE void makeOperands(uint* a, const Pixels* pixels) {
    UNROLL
    for (int i = 0; i < 2 * SLOT_QUADS; ++i) {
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

INLINE void beginStep(Subgroups subgroups, float* sums, const uint* a, const __local uint4* stage) {
    openProducts();
    UNROLL
    for (int i = 0; i < 4; ++i) {
        const int floatFormat = i < 2 ? BFLOAT_PAIRS : TF32;
        beginProduct(subgroups, INPUT_HALF ? HALF_PAIRS : floatFormat, INPUT_HALF || i > 0, sums, a + i * WORDS_OF_A,
                     stage + i * INSTRUCTION_QUADS);
    }
    closeProducts();
}

// Each warpgroup waits for its own step, while the others keep the units busy.
INLINE void accumulate(Subgroups subgroups, float* sums, Ring ring, SOURCE source, Problem problem,
                       const Place* origins, Cursor cursor) {
    const int turns = turnsOf(problem);
    Pixels pixels;
    loadPixels(&pixels, source, problem, origins, &cursor);
    // Matrix units round towards zero, which would shrink a long sum. So each step of floats starts afresh.
    float fresh[WARPGROUP_SUMS] = {0};
    float* products = INPUT_HALF ? sums : fresh;
    pinSums(products);
    int stage = 0;
    int phase = 0;
#pragma unroll 1
    for (int turn = 0; turn < turns; ++turn) {
        uint a[4 * WORDS_OF_A];
        makeOperands(a, &pixels);
        loadPixels(&pixels, source, problem, origins, &cursor);
        awaitSignal(ring.filled + stage, phase);
        beginStep(subgroups, products, a, ring.stages + stage * STAGE_QUADS);
        if (ring.copies && turn > 0 && turn + STAGES - 1 < turns) {
            const int last = stage > 0 ? stage - 1 : STAGES - 1;
            awaitSignalAlone(ring.drained + last, phase ^ (stage == 0));
            fillStage(ring, last, turn + STAGES - 1);
        }
        awaitProducts(products);
        arriveAsSubgroup(ring.drained + stage);
        UNROLL
        for (int i = 0; i < WARPGROUP_SUMS && !INPUT_HALF; ++i)
            sums[i] += fresh[i];
        phase ^= stage == STAGES - 1;
        stage = stage == STAGES - 1 ? 0 : stage + 1;
    }
}

#define OWN_QUADS (TILE_COLUMNS / 16)

INLINE int columnOfQuad(int quad) {
    return 16 * quad + 4 * laneSlot();
}

SUBGROUP_KERNEL product_warpgroup(PRODUCT_ARGUMENTS) {
    BEGIN_SUBGROUPS;
    __local uint4 shared[DEPTH_SPLIT * SLICE_QUADS] __attribute__((aligned(128)));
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
                       slice * turnsOf(problem),
                       problem.steps - 1};
    if (thread < STAGES) {
        initSignal(ring.filled + thread, BLOCKS);
        initSignal(ring.drained + thread, SLICE_THREADS / LANES);
    }
    publishSignals();
    for (int turn = 0; turn < min(STAGES, turnsOf(problem)) && ring.copies; ++turn)
        fillStage(ring, turn, turn);

    const Place origins[2] = {rowOrigin(problem, tile, firstRow), rowOrigin(problem, tile, firstRow + 8)};
    float sums[WARPGROUP_SUMS] = {0};
    accumulate(subgroups, sums, ring, source, problem, origins, firstCursor(problem, slice, laneSlot()));

    float4 biases[OWN_QUADS];
    UNROLL
    for (int quad = 0; quad < OWN_QUADS; ++quad)
        biases[quad] = biasInTile(weights, problem, tile, DEPTH_SPLIT > 1 ? splitColumn() : columnOfQuad(quad));
    // The partial sums are about to take the stages' place.
    if (DEPTH_SPLIT > 1)
        barrier(CLK_LOCAL_MEM_FENCE);
    __local float4* partialSums = (__local float4*)shared;
    UNROLL
    for (int i = 0; i < 2 * OWN_QUADS; ++i) {
        const int quad = i % OWN_QUADS;
        const int row = firstRow + i / OWN_QUADS * 8;
        const float* own = sums + 8 * quad + i / OWN_QUADS * 2;
        const float4 value = (float4)(own[0], own[1], own[4], own[5]);
        // Without the zero, Oclgrind stores the vector before it is built, and reports that.
        if (DEPTH_SPLIT == 1)
            finishInTile(source, arena, problem, tile, row, columnOfQuad(quad), value, biases[quad]);
        else
            partialSums[slice * TILE_VECTORS + partialSumIndex(row, (uint)columnOfQuad(quad) / 4)] = value + 0.0F;
    }
#if DEPTH_SPLIT > 1
    barrier(CLK_LOCAL_MEM_FENCE);
    finishSplitTile(source, arena, problem, tile, partialSums, biases[0]);
#endif
}
