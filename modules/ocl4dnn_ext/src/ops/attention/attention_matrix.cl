// Attention on NVIDIA's matrix units. A subgroup takes 16 queries through its share of the keys, 16 at a time:
//
//   scores = queries x keys  -->  running softmax, in the registers that hold the scores  -->  sums += shares x values
//
// Nothing passes through local memory until the subgroups that split the keys add their sums. Each lane loads whole
// quads. That permutes the depth alike for queries and keys, and gives a lane runs of the output's columns.
// Tunables:
//   QUERY_SUBGROUPS  each with its own queries
//   KEY_SPLIT        subgroups that share the keys for the same queries
// Defines:
//   INPUT_HALF       queries, keys and values are all halves, or else all floats
//   DEPTH, COLUMNS   each a multiple of a quad's elements
//   OUTPUT_TYPE, and those of expression.h for the scoring
#include "attention.h"
#include "device/matrix_instruction.h"

#define QUAD (INPUT_HALF ? 8 : 4)
#define DEPTH_STEPS DIVIDE_ROUNDING_UP(DEPTH, SLOTS* QUAD)
#define COLUMN_BLOCKS DIVIDE_ROUNDING_UP(COLUMNS, MATRIX_N* QUAD)
#define FRAGMENTS (COLUMN_BLOCKS * QUAD)
#define TURN_KEYS 16
#define TILE_QUERIES (QUERY_SUBGROUPS * MATRIX_M)

// Zero from `end` on.
INLINE void loadQuad(uint* words, SOURCE source, int rowStart, int element, int end) {
    const uint offset = rowStart + (element < end ? element : 0);
    const uint4 quad = INPUT_HALF ? *(const __global uint4*)((const __global ushort*)source + offset)
                                  : *(const __global uint4*)(source + offset);
    words[0] = element < end ? quad.x : 0;
    words[1] = element < end ? quad.y : 0;
    words[2] = element < end ? quad.z : 0;
    words[3] = element < end ? quad.w : 0;
}

INLINE void multiplyWords(Subgroups subgroups, float* sums, const uint* a, const uint* b) {
#if !INPUT_HALF
    uint pairsOfA[WORDS_OF_A];
    UNROLL
    for (int i = 0; i < WORDS_OF_A; ++i)
        pairsOfA[i] = bfloatPair(lowPart(a[i]), highPart(a[i]));
    const uint pairsOfB[WORDS_OF_B] = {bfloatPair(as_float(b[0]), lowPart(b[0])),
                                       bfloatPair(as_float(b[1]), lowPart(b[1]))};
    matrixMultiply(subgroups, BFLOAT_PAIRS, sums, pairsOfA, pairsOfB);
#endif
    matrixMultiply(subgroups, INPUT_HALF ? HALF_PAIRS : TF32, sums, a, b);
}

INLINE uint halfPair(float first, float second) {
    uint pair;
    vstore_half2_rte((float2)(first, second), 0, (half*)&pair);
    return pair;
}

// `shares` is [fragment of 8 keys][LANE_SUMS], and `values` has a quad for each of the lane's four keys.
INLINE void addValues(Subgroups subgroups, float* sums, const float* shares, const uint* values, int element) {
#if INPUT_HALF
    uint a[WORDS_OF_A];
    uint b[WORDS_OF_B];
    UNROLL
    for (int i = 0; i < WORDS_OF_A; ++i)
        a[i] = halfPair(shares[2 * i], shares[2 * i + 1]);
    UNROLL
    for (int i = 0; i < WORDS_OF_B; ++i) {
        const uint first = values[8 * i + element / 2];
        const uint second = values[8 * i + 4 + element / 2];
        b[i] = element % 2 == 0 ? (first & 0xffffU) | second << 16 : first >> 16 | (second & 0xffff0000U);
    }
    multiplyWords(subgroups, sums, a, b);
#else
    // Matrix units round towards zero, which would shrink a long sum.
    float fresh[LANE_SUMS] = {0};
    UNROLL
    for (int i = 0; i < 2; ++i) {
        const float* own = shares + i * LANE_SUMS;
        const uint a[WORDS_OF_A] = {as_uint(own[0]), as_uint(own[2]), as_uint(own[1]), as_uint(own[3])};
        const uint b[WORDS_OF_B] = {values[8 * i + element], values[8 * i + 4 + element]};
        multiplyWords(subgroups, fresh, a, b);
    }
    UNROLL
    for (int i = 0; i < LANE_SUMS; ++i)
        sums[i] += fresh[i];
#endif
}

// Over the lanes that hold one query's scores.
INLINE float overSlots(Subgroups subgroups, float value, bool takesMaximum) {
    UNROLL
    for (int distance = 1; distance < SLOTS; distance *= 2) {
        const float other = subgroupShuffle(subgroups, value, laneNumber() ^ distance);
        value = takesMaximum ? fmax(value, other) : value + other;
    }
    return value;
}

SUBGROUP_KERNEL attention_matrix(SOURCE source, __global float* arena, AttentionArguments layer) {
    BEGIN_SUBGROUPS;
    __local float4 parts[KEY_SPLIT][TILE_QUERIES][COLUMNS / 4 + 1];
    __local float maxima[KEY_SPLIT][TILE_QUERIES];
    __local float totals[KEY_SPLIT][TILE_QUERIES];
    const uint subgroup = (uint)get_local_id(0) / LANES;
    const int slice = subgroup / QUERY_SUBGROUPS;
    const int firstRow = subgroup % QUERY_SUBGROUPS * MATRIX_M + laneColumn();
    int image = get_group_id(0);
    const int firstQuery = peel(&image, layer.queryTiles) * TILE_QUERIES;
    const int head = peel(&image, layer.heads);
    const int keyStart = startOf(layer.keys, image, head);
    const int valueStart = startOf(layer.values, image, head);
    // Queries and keys past the end repeat the last one, and are dropped or have no share.
    const int ownQueries[2] = {min(firstQuery + firstRow, layer.queryCount - 1),
                               min(firstQuery + firstRow + 8, layer.queryCount - 1)};
    AWAIT_INPUTS;

    uint queries[DEPTH_STEPS][2][4];
    UNROLL
    for (int i = 0; i < 2 * DEPTH_STEPS; ++i)
        loadQuad(queries[i / 2][i % 2], source,
                 startOf(layer.queries, image, head) + ownQueries[i % 2] * layer.queries.rowStride,
                 (i / 2 * SLOTS + laneSlot()) * QUAD, DEPTH);
    float maximum[2] = {-INFINITY, -INFINITY};
    float total[2] = {0};
    float sums[FRAGMENTS][LANE_SUMS] = {{0}};
#pragma unroll 1
    for (int turnStart = 0; turnStart < layer.keyCount; turnStart += KEY_SPLIT * TURN_KEYS) {
        const int firstKey = turnStart + slice * TURN_KEYS;
        uint keys[DEPTH_STEPS][2][4];
        UNROLL
        for (int i = 0; i < 2 * DEPTH_STEPS; ++i) {
            const int key = min(firstKey + i % 2 * 8 + laneColumn(), layer.keyCount - 1);
            loadQuad(keys[i / 2][i % 2], source, keyStart + key * layer.keys.columnStride,
                     (i / 2 * SLOTS + laneSlot()) * QUAD, DEPTH);
        }
        uint values[COLUMN_BLOCKS][4 * 4];
        UNROLL
        for (int i = 0; i < 4 * COLUMN_BLOCKS; ++i) {
            const int key = min(firstKey + i / 2 % 2 * 8 + sumColumn(i % 2), layer.keyCount - 1);
            loadQuad(values[i / 4] + i % 4 * 4, source, valueStart + key * layer.values.rowStride,
                     (i / 4 * MATRIX_N + laneColumn()) * QUAD, COLUMNS);
        }

        float shares[2 * LANE_SUMS] = {0};
        UNROLL
        for (int i = 0; i < 4 * DEPTH_STEPS; ++i) {
            const int word = i / 2 % 2 * 2;
            const uint* upper = queries[i / 4][0] + word;
            const uint* lower = queries[i / 4][1] + word;
            const uint a[WORDS_OF_A] = {upper[0], lower[0], upper[1], lower[1]};
            multiplyWords(subgroups, shares + i % 2 * LANE_SUMS, a, keys[i / 4][i % 2] + word);
        }
        UNROLL
        for (int row = 0; row < 2; ++row) {
            float largest = maximum[row];
            UNROLL
            for (int i = 0; i < 4; ++i) {
                float* score = shares + i / 2 * LANE_SUMS + 2 * row + i % 2;
                const int key = firstKey + i / 2 * 8 + sumColumn(i % 2);
                const int coordinates[AXES] = {ownQueries[row], min(key, layer.keyCount - 1), head, image};
                *score = evaluated(source, layer.scoring, coordinates, 1, *score);
                *score = key < layer.keyCount ? *score : -INFINITY;
                largest = fmax(largest, *score);
            }
            largest = overSlots(subgroups, largest, true);
            const float fading = exp(maximum[row] - shiftFor(largest));
            maximum[row] = largest;
            total[row] *= fading;
            UNROLL
            for (int i = 0; i < 4; ++i) {
                float* share = shares + i / 2 * LANE_SUMS + 2 * row + i % 2;
                total[row] += * share = exp(*share - shiftFor(largest));
            }
            UNROLL
            for (int i = 0; i < 2 * FRAGMENTS; ++i)
                sums[i / 2][2 * row + i % 2] *= fading;
        }
        UNROLL
        for (int i = 0; i < FRAGMENTS; ++i)
            addValues(subgroups, sums[i], shares, values[i / QUAD], i % QUAD);
    }

    if (laneSlot() == 0) {
        maxima[slice][firstRow] = maximum[0];
        maxima[slice][firstRow + 8] = maximum[1];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int row = 0; row < 2; ++row) {
        float overall = -INFINITY;
        UNROLL
        for (int other = 0; other < KEY_SPLIT; ++other)
            overall = fmax(overall, maxima[other][firstRow + 8 * row]);
        const float fading = exp(maximum[row] - shiftFor(overall));
        const float whole = overSlots(subgroups, total[row], false) * fading;
        if (laneSlot() == 0)
            totals[slice][firstRow + 8 * row] = whole;
        UNROLL
        for (int i = 0; i < FRAGMENTS / 2; ++i) {
            const int first = i / 2 * 4;
            const int place = 2 * row + i % 2;
            const int column = (first / QUAD * MATRIX_N + sumColumn(i % 2)) * QUAD + first % QUAD;
            if (column < COLUMNS)
                parts[slice][firstRow + 8 * row][column / 4] =
                    fading * (float4)(sums[first][place], sums[first + 1][place], sums[first + 2][place],
                                      sums[first + 3][place]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (uint i = get_local_id(0); i < TILE_QUERIES * COLUMNS / 4; i += GROUP_SIZE) {
        const int row = i / (COLUMNS / 4);
        const int quad = i % (COLUMNS / 4);
        float4 sum = 0;
        float whole = 0;
        UNROLL
        for (int other = 0; other < KEY_SPLIT; ++other) {
            sum += parts[other][row][quad];
            whole += totals[other][row];
        }
        float means[4];
        vstore4(layer.forgivesEmptyRows && !(whole > 0) ? (float4)0 : sum * (1 / whole), 0, means);
        const int start = startOf(layer.output, image, head) + (firstQuery + row) * layer.output.rowStride;
        UNROLL
        for (int j = 0; j < 4; ++j)
            if (firstQuery + row < layer.queryCount)
                storeScalar(arena, start + (4 * quad + j) * layer.output.columnStride, OUTPUT_TYPE, means[j]);
    }
}
