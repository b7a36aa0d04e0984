// As probe_subgroups, for matrix products, and for copies to the far end of LOCAL_BYTES of local memory.
#include "matrix_instruction.h"

KERNEL probe_matrix(__global float* values) {
    BEGIN_SUBGROUPS;
    __local uint4 shared[LOCAL_BYTES / 16];
    const int lane = laneNumber();
    const int end = LOCAL_BYTES / 16 - LANES;
    beginCopy(shared + end + lane, (const __global uint4*)values + lane / 4, true, true);
    closeCopyBatch();
    awaitCopiesExcept(0);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);

    // Each row of A holds 4 * (row % 8) throughout, and B holds ones.
    const uint first = shared[end + (lane ^ 1)].x;
    const float4 sums = matrixMultiply(subgroups, TF32, 0, (uint4)first, (uint2)as_uint(1.0F));
    const float4 more = matrixMultiply(subgroups, BFLOAT_PAIRS, sums, (uint4)bfloatPair(1, 2), (uint2)bfloatPair(3, 4));
    values[lane] = all(more == 8 * (lane / 4 * 4) + 8 * 11);
}
