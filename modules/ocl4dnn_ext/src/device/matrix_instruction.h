// Matrix products across 32 lanes, and copies that bypass registers: NVIDIA's from sm_80 on, or an emulation of them.
//
// matrixMultiply(format, sums, a, b) returns sums + A x B, where A has 16 rows and B has 8 columns. Both are 8 words
// deep; a word is one TF32 value or two 16-bit ones. With g = lane / 4 and t = lane % 4, a lane holds:
//
//   a.x  A[g][t]      a.z  A[g][t + 4]        b.x  B[t][g]          sums.xy  row g,     columns 2t and 2t + 1
//   a.y  A[g + 8][t]  a.w  A[g + 8][t + 4]    b.y  B[t + 4][g]      sums.zw  row g + 8, columns 2t and 2t + 1
#ifndef OCL4DNN_MATRIX_INSTRUCTION_H
#define OCL4DNN_MATRIX_INSTRUCTION_H

#define EXCHANGED_WORDS 6
#include "subgroup.h"

enum MatrixFormat { HALF_PAIRS, BFLOAT_PAIRS, TF32 };

// The bits of a float that a TF32 product reads.
#define TF32_BITS 0xffffe000U

#if LANES_NVIDIA

#define MULTIPLY(shape, type)                                                                                          \
    __asm__("mma.sync.aligned." shape ".row.col.f32." type "." type                                                    \
            ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                     \
            : "+f"(x), "+f"(y), "+f"(z), "+f"(w)                                                                       \
            : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "r"(b.x), "r"(b.y))

INLINE float4 matrixMultiply(Subgroups subgroups, int format, float4 sums, uint4 a, uint2 b) {
    float x = sums.x;
    float y = sums.y;
    float z = sums.z;
    float w = sums.w;
    if (format == HALF_PAIRS)
        MULTIPLY("m16n8k16", "f16");
    else if (format == BFLOAT_PAIRS)
        MULTIPLY("m16n8k16", "bf16");
    else
        MULTIPLY("m16n8k8", "tf32");
    return (float4)(x, y, z, w);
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

INLINE float4 matrixMultiply(Subgroups subgroups, int format, float4 sums, uint4 a, uint2 b) {
    __local uint* words = subgroups + (get_local_id(0) - laneNumber()) * EXCHANGED_WORDS;
    vstore4(a, laneNumber(), words);
    vstore2(b, laneNumber(), words + 4 * LANES);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int t = 0; t < 4; ++t) {
        const uint4 rows = vload4(laneNumber() / 4 * 4 + t, words);
        const uint2 left = vload2(laneNumber() % 4 * 8 + t, words + 4 * LANES);
        const uint2 right = vload2(laneNumber() % 4 * 8 + 4 + t, words + 4 * LANES);
        sums.x += wordProduct(format, rows.x, left.x) + wordProduct(format, rows.z, left.y);
        sums.y += wordProduct(format, rows.x, right.x) + wordProduct(format, rows.z, right.y);
        sums.z += wordProduct(format, rows.y, left.x) + wordProduct(format, rows.w, left.y);
        sums.w += wordProduct(format, rows.y, right.x) + wordProduct(format, rows.w, right.y);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return sums;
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
