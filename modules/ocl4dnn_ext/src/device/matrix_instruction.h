// A subgroup's matrix product, and copies that bypass registers: NVIDIA's from sm_80 on, or an emulation of any.
//
// matrixMultiply(format, sums, a, b) adds A x B to `sums`, where A has MATRIX_M rows and B has MATRIX_N columns. Their
// depth is counted in words, each one TF32 value or two 16-bit ones, and is cut into SLOTS slots of WORDS_OF_B words.
// A lane has one column and one slot: lane = column * COLUMN_STRIDE + slot * SLOT_STRIDE. It holds
//
//   b[w]                    word w of its slot, in its column of B
//   a[w * ROWS_OF_A + r]    the same word, in row (column + r * MATRIX_N) of A
//   sums[r * COLUMNS_OF_SUMS + c]  row sumRow(r), column sumColumn(c)
//
// Defines:                            MATRIX_M  MATRIX_N  WORDS_OF_B  COLUMN_STRIDE  SLOT_STRIDE  COLUMNS_OF_SUMS
//   NVIDIA's m16n8k16 and m16n8k8     16        8         2           4              1            2
//   a layout like RDNA4's 16x16x16    16        16        4           1              16           1
#ifndef OCL4DNN_MATRIX_INSTRUCTION_H
#define OCL4DNN_MATRIX_INSTRUCTION_H

#define SLOTS (LANES / MATRIX_N)
#define ROWS_OF_A (MATRIX_M / MATRIX_N)
#define WORDS_OF_A (ROWS_OF_A * WORDS_OF_B)
#define LANE_SUMS (MATRIX_M * MATRIX_N / LANES)
#define ROWS_OF_SUMS (LANE_SUMS / COLUMNS_OF_SUMS)

#define EXCHANGED_WORDS (WORDS_OF_A + WORDS_OF_B)
#include "subgroup.h"

enum MatrixFormat { HALF_PAIRS, BFLOAT_PAIRS, TF32 };

// The bits of a float that a TF32 product reads.
#define TF32_BITS 0xffffe000U

INLINE int laneColumn(void) {
    return (uint)laneNumber() / COLUMN_STRIDE % MATRIX_N;
}

INLINE int laneSlot(void) {
    return (uint)laneNumber() / SLOT_STRIDE % SLOTS;
}

// A lane has the sums of its own rows of A for some columns, or else those of its own column of B for a run of rows.
// Lanes with one rowOwner() have the same rows.
#if COLUMNS_OF_SUMS > 1
#define rowOwner() laneColumn()
#define sumRow(r) (laneColumn() + (r)*MATRIX_N)
#define sumColumn(c) (laneSlot() * COLUMNS_OF_SUMS + (c))
#define ownerOfRow(row) ((uint)(row) % MATRIX_N)
#define placeOfRow(row) ((uint)(row) / MATRIX_N)
#else
#define rowOwner() laneSlot()
#define sumRow(r) (laneSlot() * ROWS_OF_SUMS + (r))
#define sumColumn(c) laneColumn()
#define ownerOfRow(row) ((uint)(row) / ROWS_OF_SUMS)
#define placeOfRow(row) ((uint)(row) % ROWS_OF_SUMS)
#endif

#if LANES_NVIDIA

#define MULTIPLY(shape, type)                                                                                          \
    __asm__("mma.sync.aligned." shape ".row.col.f32." type "." type                                                    \
            ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                     \
            : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])                                               \
            : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]))

INLINE void matrixMultiply(Subgroups subgroups, int format, float* sums, const uint* a, const uint* b) {
    if (format == HALF_PAIRS)
        MULTIPLY("m16n8k16", "f16");
    else if (format == BFLOAT_PAIRS)
        MULTIPLY("m16n8k16", "bf16");
    else
        MULTIPLY("m16n8k8", "tf32");
}

INLINE uint bfloatPair(float first, float second) {
    uint pair;
    __asm__("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(pair) : "f"(second), "f"(first));
    return pair;
}

// Copies zeros unless `valid`. Only data that will be read again should pass through the first-level cache.
INLINE void beginCopy(__local uint4* to, const __global uint4* from, bool valid, bool reused) {
    const uint address = (uint)(size_t)to;
    const int bytes = valid ? 16 : 0;
    if (reused)
        __asm__ volatile("cp.async.ca.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"((ulong)from), "r"(bytes));
    else
        __asm__ volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(address), "l"((ulong)from), "r"(bytes));
}

INLINE void prefetchLine(const __global uint4* line) {
    __asm__ volatile("prefetch.global.L2 [%0];" ::"l"((ulong)line));
}

#define closeCopyBatch() __asm__ volatile("cp.async.commit_group;" ::: "memory")
#define awaitCopiesExcept(latestBatches) __asm__ volatile("cp.async.wait_group %0;" ::"n"(latestBatches) : "memory")

#else

INLINE float wordProduct(int format, uint a, uint b) {
    if (format == TF32)
        return as_float(a & TF32_BITS) * as_float(b & TF32_BITS);
    if (format == BFLOAT_PAIRS)
        return as_float(a << 16) * as_float(b << 16) + as_float(a & 0xffff0000U) * as_float(b & 0xffff0000U);
    return dot(vload_half2(0, (const half*)&a), vload_half2(0, (const half*)&b));
}

INLINE void matrixMultiply(Subgroups subgroups, int format, float* sums, const uint* a, const uint* b) {
    __local uint* words = subgroups + (get_local_id(0) - laneNumber()) * EXCHANGED_WORDS;
    for (int i = 0; i < EXCHANGED_WORDS; ++i)
        words[laneNumber() * EXCHANGED_WORDS + i] = i < WORDS_OF_A ? a[i] : b[i - WORDS_OF_A];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < LANE_SUMS; ++i) {
        const int row = sumRow(i / COLUMNS_OF_SUMS);
        const __local uint* ofA = words + row % MATRIX_N * COLUMN_STRIDE * EXCHANGED_WORDS + row / MATRIX_N;
        const __local uint* ofB = words + sumColumn(i % COLUMNS_OF_SUMS) * COLUMN_STRIDE * EXCHANGED_WORDS + WORDS_OF_A;
        for (int word = 0; word < SLOTS * WORDS_OF_B; ++word) {
            const int slot = word / WORDS_OF_B * SLOT_STRIDE * EXCHANGED_WORDS;
            sums[i] += wordProduct(format, ofA[slot + word % WORDS_OF_B * ROWS_OF_A], ofB[slot + word % WORDS_OF_B]);
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE uint bfloatPair(float first, float second) {
    const uint2 bits = as_uint2((float2)(first, second));
    const uint2 rounded = (bits + 0x7fffU + (bits >> 16 & 1U)) >> 16;
    return rounded.x | rounded.y << 16;
}

INLINE void beginCopy(__local uint4* to, const __global uint4* from, bool valid, bool reused) {
    *to = valid ? *from : (uint4)0;
}

#define prefetchLine(line)
#define closeCopyBatch()
#define awaitCopiesExcept(latestBatches)

#endif
#endif
