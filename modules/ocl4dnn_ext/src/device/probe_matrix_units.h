#ifndef OCL4DNN_PROBE_MATRIX_UNITS_H
#define OCL4DNN_PROBE_MATRIX_UNITS_H

#include "matrix_instruction.h"
#include "probe_subgroups.h"

// As subgroupsAreRight(), and also tries matrix products, and copies to `quads`, one for each work-item.
INLINE bool matrixUnitsAreRight(Subgroups subgroups, __global float* values, __local uint4* quads) {
    const int lane = laneNumber();
    bool right = subgroupsAreRight(subgroups, values);
    const int item = get_local_id(0);
    beginCopy(quads + item, (const __global uint4*)values + lane / 4, true, true);
    closeCopyBatch();
    awaitCopiesExcept(0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    right &= as_float(quads[item ^ 1].x) == lane / 4 * 4;

    // A holds ones, and each column of B its own number.
    uint a[WORDS_OF_A];
    uint b[WORDS_OF_B];
    float sums[LANE_SUMS] = {0};
    int depth = 0;
    UNROLL
    for (int format = 0; format <= LAST_FORMAT; ++format) {
        UNROLL
        for (int i = 0; i < WORDS_OF_A; ++i)
            a[i] = wordOf(format, 1);
        UNROLL
        for (int i = 0; i < WORDS_OF_B; ++i)
            b[i] = wordOf(format, laneColumn());
        matrixMultiply(subgroups, format, sums, a, b);
        depth += format == TF32 ? DEPTH_WORDS : 2 * DEPTH_WORDS;
    }
    UNROLL
    for (int i = 0; i < LANE_SUMS; ++i)
        right &= sums[i] == depth * sumColumn(i % COLUMNS_OF_SUMS);
    return right;
}

#endif
