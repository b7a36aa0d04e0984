// Keeps one part of a device as busy as it can be, for `turns` turns. All tasks share one program, since building one
// takes longer than measuring them all. The values are zeros, which no compiler can know.
// Defines:
//   those of matrix_instruction.h, if the device has matrix units
#include "calibration_tasks.h"
#include "common.h"

#if LANES
#include "matrix_instruction.h"
#define CALIBRATION_KERNEL SUBGROUP_KERNEL
#else
#define CALIBRATION_KERNEL KERNEL
#endif

INLINE float4 multiplyAndAdd(float4 seed, int turns) {
    float4 chains[] = {seed, seed + 1, seed + 2, seed + 3};
    for (int turn = 0; turn < turns; ++turn) {
        UNROLL
        for (int i = 0; i < TURN_MULTIPLY_ADDS / 4; ++i)
            chains[i % 4] = chains[i % 4] * seed + seed;
    }
    return chains[0] + chains[1] + chains[2] + chains[3];
}

// As product_tiled.cl does for two rows of four columns, so the time shows what a read costs beside arithmetic.
INLINE float4 readLocalMemory(__local float4* board, float4 seed, int turns) {
    const uint item = get_local_id(0);
    for (int i = item; i < BOARD_QUADS; i += GROUP_SIZE)
        board[i] = seed;
    barrier(CLK_LOCAL_MEM_FENCE);
    float4 sums[] = {seed, seed};
    for (int turn = 0; turn < turns; ++turn) {
        UNROLL
        for (int step = 0; step < TURN_TILE_STEPS; ++step) {
            const __local float4* staged = board + (turn & 1) * 128 + step * 32;
            UNROLL
            for (int row = 0; row < 2; ++row) {
                const float4 input = staged[256 + item / 8 % 16 + 16 * row];
                sums[row] = input.x * staged[item % 8] + sums[row];
                sums[row] = input.y * staged[item % 8 + 8] + sums[row];
                sums[row] = input.z * staged[item % 8 + 16] + sums[row];
                sums[row] = input.w * staged[item % 8 + 24] + sums[row];
            }
        }
    }
    return sums[0] + sums[1];
}

// Each work-group has a stride of its own. With one stride, those of a compute unit fall into step and share its cache.
INLINE float4 readGlobalMemory(const __global float4* values, int turns) {
    const uint stride = ((uint)get_group_id(0) * 2654435761U >> 16 | 1) * GROUP_SIZE;
    uint index = get_group_id(0) * stride + get_local_id(0);
    float4 sum = 0;
    for (int turn = 0; turn < turns; ++turn) {
        UNROLL
        for (int i = 0; i < TURN_GLOBAL_QUADS; ++i, index += stride)
            sum += values[index % BUFFER_QUADS];
    }
    return sum;
}

#if LANES
INLINE float multiplyMatrices(Subgroups subgroups, int format, float seed, int turns) {
    uint words[WORDS_OF_A + WORDS_OF_B];
    float sums[TURN_PRODUCTS][LANE_SUMS];
    UNROLL
    for (int i = 0; i < WORDS_OF_A + WORDS_OF_B; ++i)
        words[i] = as_uint(seed) << i;
    UNROLL
    for (int i = 0; i < TURN_PRODUCTS * LANE_SUMS; ++i)
        sums[i / LANE_SUMS][i % LANE_SUMS] = seed * i;
    for (int turn = 0; turn < turns; ++turn) {
        UNROLL
        for (int i = 0; i < TURN_PRODUCTS; ++i)
            matrixMultiply(subgroups, format, sums[i], words, words + WORDS_OF_A);
    }
    float total = 0;
    UNROLL
    for (int i = 0; i < TURN_PRODUCTS * LANE_SUMS; ++i)
        total += sums[i / LANE_SUMS][i % LANE_SUMS];
    return total;
}
#endif

CALIBRATION_KERNEL calibrate(const __global float4* restrict values, __global float4* results, int task, int turns) {
    __local float4 board[BOARD_QUADS];
    const float4 seed = values[get_local_id(0)];
    float4 result = 0;
    if (task == MULTIPLY_AND_ADD)
        result = multiplyAndAdd(seed, turns);
    if (task == READ_LOCAL_MEMORY)
        result = readLocalMemory(board, seed, turns);
    if (task == READ_GLOBAL_MEMORY)
        result = readGlobalMemory(values, turns);
#if LANES
    BEGIN_SUBGROUPS;
    UNROLL
    for (int format = 0; format <= LAST_FORMAT; ++format)
        if (task == MULTIPLY_MATRICES + format)
            result = multiplyMatrices(subgroups, format, seed.x, turns);
#endif
    if (any(result != 0))
        *results = result;
}
