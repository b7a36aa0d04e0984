// A work-group takes a few queries of one head through all keys, and never stores a score. A vector always holds four
// queries. The work-items form teams, each of which has its own keys and its own running softmax:
//
//   in a turn:    each member scores one key          -->  all learn the team's new maximum
//                 each turns its score into a share   -->  each adds the team's values, for its four columns
//   at the end:   the teams' sums are brought to one maximum, and added in a fixed order
//
// Tunables:
//   QUERY_VECTORS  vectors of queries for each work-group
//   GROUP_SIZE
// Defines:
//   TEAM           work-items in a team: a power of two, with a member for each four columns
//   DEPTH          the depth, rounded up to a multiple of four
//   QUERY_TYPE, KEY_TYPE, VALUE_TYPE, OUTPUT_TYPE, KEY_ACCESS, VALUE_ACCESS, and those of expression.h for the scoring
#include "attention.h"

#define FOR_EACH_VECTOR                                                                                                \
    UNROLL                                                                                                             \
    for (int vector = 0; vector < QUERY_VECTORS; ++vector)

typedef __local Vector (*Board)[QUERY_VECTORS];

// Over the same member of every team.
INLINE Vector sumOverTeams(Board board, int vector) {
    Vector sum = 0;
    for (int item = get_local_id(0) % TEAM; item < GROUP_SIZE; item += TEAM)
        sum += board[item][vector];
    return sum;
}

KERNEL attention(SOURCE source, __global float* arena, AttentionArguments layer) {
    __local Vector queries[DEPTH][QUERY_VECTORS];
    __local Vector scores[GROUP_SIZE][QUERY_VECTORS];
    __local Vector shares[GROUP_SIZE][QUERY_VECTORS];
    const int item = get_local_id(0);
    const int teamStart = item / TEAM * TEAM;
    const int column = item % TEAM * 4;
    int image = get_group_id(0);
    const int firstQuery = peel(&image, layer.queryTiles) * QUERY_VECTORS * 4;
    const int head = peel(&image, layer.heads);

    // Queries and columns past the end repeat others, and are dropped when they are stored.
    for (int i = item; i < DEPTH * QUERY_VECTORS; i += GROUP_SIZE) {
        const int query = min(firstQuery + i / DEPTH * 4, layer.queryCount - 1);
        const int offset = startOf(layer.queries, image, head) + query * layer.queries.rowStride +
                           i % DEPTH * layer.queries.columnStride;
        queries[i % DEPTH][i / DEPTH] =
            i % DEPTH < layer.depth
                ? loadElements(source, offset, layer.queries.rowStride, layer.queryCount - query, QUERY_TYPE, SCATTERED)
                : (Vector)0;
    }
    const int loadedColumn = column < layer.columns ? column : 0;
    const int valueStart = startOf(layer.values, image, head) + loadedColumn * layer.values.columnStride;
    Vector maximum[QUERY_VECTORS], total[QUERY_VECTORS], sums[4][QUERY_VECTORS];
    FOR_EACH_VECTOR {
        maximum[vector] = -INFINITY;
        total[vector] = sums[0][vector] = sums[1][vector] = sums[2][vector] = sums[3][vector] = 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    for (int firstKey = 0; firstKey < layer.keyCount; firstKey += GROUP_SIZE) {
        const int key = min(firstKey + item, layer.keyCount - 1);
        const int keyStart = startOf(layer.keys, image, head) + key * layer.keys.columnStride;
        Vector own[QUERY_VECTORS];
        FOR_EACH_VECTOR own[vector] = 0;
        for (int i = 0; i < DEPTH; i += 4) {
            const Vector part = loadElements(source, keyStart + i * layer.keys.rowStride, layer.keys.rowStride,
                                             layer.depth - i, KEY_TYPE, KEY_ACCESS);
            FOR_EACH_VECTOR own[vector] = own[vector] + queries[i][vector] * part.x + queries[i + 1][vector] * part.y +
                                          queries[i + 2][vector] * part.z + queries[i + 3][vector] * part.w;
        }
        FOR_EACH_VECTOR {
            const int coordinates[AXES] = {min(firstQuery + 4 * vector, layer.queryCount - 1), key, head, image};
            own[vector] = evaluated(source, layer.scoring, coordinates, layer.queryCount - coordinates[0], own[vector]);
            scores[item][vector] = own[vector] = key == firstKey + item ? own[vector] : (Vector)-INFINITY;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        FOR_EACH_VECTOR {
            const Vector earlier = maximum[vector];
            for (int member = 0; member < TEAM; ++member)
                maximum[vector] = fmax(maximum[vector], scores[teamStart + member][vector]);
            const Vector shift = shiftFor(maximum[vector]);
            const Vector fading = exp(earlier - shift);
            shares[item][vector] = exp(own[vector] - shift);
            total[vector] *= fading;
            UNROLL
            for (int i = 0; i < 4; ++i)
                sums[i][vector] *= fading;
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        // Keys past the end have no share.
#pragma unroll 4
        for (int member = teamStart; member < teamStart + TEAM; ++member) {
            const Vector value =
                loadElements(source, valueStart + min(firstKey + member, layer.keyCount - 1) * layer.values.rowStride,
                             layer.values.columnStride, layer.columns - loadedColumn, VALUE_TYPE, VALUE_ACCESS);
            FOR_EACH_VECTOR {
                const Vector share = shares[member][vector];
                total[vector] += share;
                sums[0][vector] += share * value.x;
                sums[1][vector] += share * value.y;
                sums[2][vector] += share * value.z;
                sums[3][vector] += share * value.w;
            }
        }
    }

    FOR_EACH_VECTOR scores[item][vector] = maximum[vector];
    barrier(CLK_LOCAL_MEM_FENCE);
    Vector fading[QUERY_VECTORS];
    FOR_EACH_VECTOR {
        Vector overall = -INFINITY;
        for (int other = 0; other < GROUP_SIZE; other += TEAM)
            overall = fmax(overall, scores[other][vector]);
        fading[vector] = exp(maximum[vector] - shiftFor(overall));
        shares[item][vector] = total[vector] * fading[vector];
    }
    UNROLL
    for (int i = 0; i < 4; ++i) {
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_EACH_VECTOR scores[item][vector] = sums[i][vector] * fading[vector];
        barrier(CLK_LOCAL_MEM_FENCE);
        // The teams share out the vectors.
        for (int vector = item / TEAM; vector < QUERY_VECTORS && column + i < layer.columns;
             vector += GROUP_SIZE / TEAM) {
            const Vector whole = sumOverTeams(shares, vector);
            const Vector mean = sumOverTeams(scores, vector) / whole;
            float results[4];
            writeFloats(layer.forgivesEmptyRows ? select((Vector)0, mean, whole > 0) : mean, 0, results);
            const int query = firstQuery + 4 * vector;
            const int start = startOf(layer.output, image, head) + (column + i) * layer.output.columnStride;
            UNROLL
            for (int row = 0; row < 4; ++row)
                if (query + row < layer.queryCount)
                    storeScalar(arena, start + (query + row) * layer.output.rowStride, OUTPUT_TYPE, results[row]);
        }
    }
}
