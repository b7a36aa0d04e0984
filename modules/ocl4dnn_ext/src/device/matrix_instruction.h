// A subgroup's matrix product, and the copies that feed it.
//
//   matrixMultiply(subgroups, format, sums, a, b)  adds A x B to `sums`, all as matrix_layout.h lays them out
//   beginCopy(), closeCopyBatch(), awaitCopiesExcept()  copy to local memory, past the registers where a device can
#ifndef OCL4DNN_MATRIX_INSTRUCTION_H
#define OCL4DNN_MATRIX_INSTRUCTION_H

#include "matrix_layout.h"

#if LANES_EMULATED
#include "matrix_emulation.h"
#else
#include "matrix_hardware.h"
#endif

#if MATRIX_RDNA3
INLINE void gatherBothSlots(Subgroups subgroups, uint* both, const uint* own) {
    UNROLL
    for (int i = 0; i < WORDS_OF_B; ++i) {
        const uint other = fromOtherSlot(subgroups, own[i]);
        both[i] = laneSlot() == 0 ? own[i] : other;
        both[WORDS_OF_B + i] = laneSlot() == 0 ? other : own[i];
    }
}

INLINE void matrixMultiply(Subgroups subgroups, int format, float* sums, const uint* a, const uint* b) {
    uint row[DEPTH_WORDS];
    uint column[DEPTH_WORDS];
    gatherBothSlots(subgroups, row, a);
    gatherBothSlots(subgroups, column, b);
    issueProduct(subgroups, format, sums, row, column);
}
#else
#define matrixMultiply issueProduct
#endif

#if MATRIX_AMPERE && !LANES_EMULATED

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

// On NVIDIA's units, FP32 keeps its accuracy and range as a TF32 product plus one BF16 product that restores what TF32
// cut off:
//   a * b = high(a) * high(b) + low(a) * b + high(a) * low(b)
INLINE float highPart(uint bits) {
    return as_float(bits & TF32_BITS);
}

INLINE float lowPart(uint bits) {
    return as_float(bits) - highPart(bits);
}

// A word that holds `value` in each of its places.
INLINE uint wordOf(int format, float value) {
    uint halves;
    vstore_half2((float2)value, 0, (half*)&halves);
    return format == TF32 ? as_uint(value) : format == BFLOAT_PAIRS ? bfloatPair(value, value) : halves;
}

#if MATRIX_AMPERE
#define LAST_FORMAT TF32
#else
#define LAST_FORMAT HALF_PAIRS
#endif

#endif
