// As probe_matrix, and also tries warpgroup.h's copy and product, at the far end of LOCAL_BYTES of local memory.
// `values` holds 0, 1, 2 and so on, and each work-item that sees the right sums sets its own to 1.
#include "probe_matrix_units.h"
#include "warpgroup.h"

#define COPIED_QUADS (WARPGROUP_COLUMNS / 8 * BAND_QUADS)

SUBGROUP_KERNEL probe_warpgroups(__global float* values) {
    BEGIN_SUBGROUPS;
    __local uint4 shared[LOCAL_BYTES / 16] __attribute__((aligned(128)));
    __local uint4* b = shared + LOCAL_BYTES / 16 - COPIED_QUADS;
    bool right = matrixUnitsAreRight(subgroups, values, b - GROUP_SIZE);
    const Signal signal = (Signal)shared;
    if (get_local_id(0) == 0)
        initSignal(signal, 1);
    publishSignals();
    if (get_local_id(0) == 0) {
        expectQuads(signal, COPIED_QUADS);
        beginBulkCopy(b, (const __global uint4*)values, COPIED_QUADS, signal);
    }
    awaitSignal(signal, 0);

    // Of A, only the first word of each half is not zero. TF32 holds the whole numbers of B exactly.
    uint zeros[WORDS_OF_A] = {0};
    uint a[WORDS_OF_A];
    UNROLL
    for (int i = 0; i < WORDS_OF_A; ++i)
        a[i] = laneSlot() == 0 ? as_uint(1.0F + i) : 0;
    float sums[WARPGROUP_SUMS] = {0};
    pinSums(sums);
    openProducts();
    beginProduct(subgroups, BFLOAT_PAIRS, false, sums, zeros, matrixAt(b));
    beginProduct(subgroups, TF32, true, sums, a, matrixAt(b));
    closeProducts();
    awaitProducts(sums);
    UNROLL
    for (int i = 0; i < WARPGROUP_SUMS; ++i) {
        const int first = 4 * (i / 4 * BAND_QUADS + sumColumn(i % 2));
        right &= sums[i] == (1 + i / 2 % 2) * first + (3 + i / 2 % 2) * (first + 32);
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
    values[get_local_id(0)] = right;
}
