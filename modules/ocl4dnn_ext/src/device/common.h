// What every kernel needs: vectors, and access to the arena in any element type.
//
// All tensors lie in one buffer. Kernels get it twice, as `source` and as `arena`: they never write what they read
// through `source`, which lets a driver use its read-only path. The arena's first word is a FrameStatus.
// Defines:
//   GROUP_SIZE  work-items in a work-group; every launch has one dimension
//   VECTOR      adjacent channels that a work-item handles at once: 1, 2, 4, 8 or 16
#ifndef OCL4DNN_COMMON_H
#define OCL4DNN_COMMON_H

#include "divisor.h"
#include "status.h"

#define JOIN_TOKENS(a, b) a##b
#define JOIN(a, b) JOIN_TOKENS(a, b)
#define INLINE static inline __attribute__((always_inline))
#define DIVIDE_ROUNDING_UP(value, divisor) (((value) + (divisor)-1) / (divisor))
#define SOURCE const __global float* restrict

// Emulated lanes have barriers in each operation, and CPU drivers take minutes over hundreds of those.
#if LANES_EMULATED
#define UNROLL
#else
#define UNROLL _Pragma("unroll")
#endif

// A part of a launch has a global offset, which a work-group's number leaves out.
#if LAUNCHED_IN_PARTS
#define get_group_id(dimension) (get_global_id(dimension) / GROUP_SIZE)
#endif

// A kernel may have this statement once, where all its work-items pass, ahead of its first access to the arena. As a
// stage of chain.cl, it may do all that comes earlier before its inputs are ready.
#ifndef AWAIT_INPUTS
#define AWAIT_INPUTS
#endif

// The address space of a small table among the arguments, which a chain may choose.
#ifndef TABLE
#define TABLE __constant
#endif

#ifndef VECTOR
#define VECTOR 1
#endif

// Halves travel in whole words, or compilers take them apart and pack them again.
#define WORDS_OF_HALVES_1 ushort
#define WORDS_OF_HALVES_2 uint
#define WORDS_OF_HALVES_4 uint2
#define WORDS_OF_HALVES_8 uint4
#define WORDS_OF_HALVES_16 uint8

#if VECTOR == 1
typedef float Vector;
#define readHalves vload_half
#define writeHalves vstore_half_rte
#define readFloats(index, pointer) (pointer)[index]
#define writeFloats(value, index, pointer) (pointer)[index] = (value)
#define anyOf(condition) (condition)
#else
typedef JOIN(float, VECTOR) Vector;
#define readHalves JOIN(vload_half, VECTOR)
#define writeHalves JOIN(JOIN(vstore_half, VECTOR), _rte)
#define readFloats JOIN(vload, VECTOR)
#define writeFloats JOIN(vstore, VECTOR)
#define anyOf any
#endif
typedef JOIN(WORDS_OF_HALVES_, VECTOR) HalfVector;

#if REQUIRED_WIDTH
#define KERNEL                                                                                                         \
    __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1), intel_reqd_sub_group_size(REQUIRED_WIDTH))) void
#elif FPGA_EMULATOR
// Release 2023.2 miscompiles several kernels when it runs work-items in its vector lanes, which this hint prevents.
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1), vec_type_hint(float16))) void
#elif VECTOR >= 8
// The hint keeps Intel's CPU runtime from spreading already wide work-items across its vector lanes.
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1), vec_type_hint(Vector))) void
#else
#define KERNEL __kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void
#endif

// As ElementType. A define that says whether a tensor holds halves is one of the first two.
enum { FLOAT32, FLOAT16, INT32, BOOL16 };

#define LARGEST_HALF 65504.0F

// For dividends that are not negative.
INLINE int quotient(int dividend, Divisor divisor) {
    return (mul_hi((uint)dividend, divisor.multiplier) + (uint)dividend) >> divisor.shift;
}

// Removes the innermost coordinate from `index`, and returns it.
INLINE int peel(int* index, Divisor size) {
    const int outer = quotient(*index, size);
    const int coordinate = *index - outer * size.value;
    *index = outer;
    return coordinate;
}

INLINE float loadScalar(const __global float* arena, int offset, int type) {
    if (type == INT32)
        return as_int(arena[offset]);
    if (type == BOOL16)
        return ((const __global ushort*)arena)[offset];
    return type == FLOAT16 ? vload_half(offset, (const __global half*)arena) : arena[offset];
}

// Orders floats by magnitude, but wraps infinities and NaNs round to the bottom.
INLINE uint finiteRank(float value) {
    return 2 * as_uint(value) + 0x01000000;
}

// An infinity that was already there is no overflow.
INLINE void noteOverflow(__global float* arena, Vector values) {
    float parts[VECTOR];
    writeFloats(values, 0, parts);
    uint largest = finiteRank(parts[0]);
    UNROLL
    for (int i = 1; i < VECTOR; ++i)
        largest = max(largest, finiteRank(parts[i]));
    if (largest > finiteRank(LARGEST_HALF))
        arena[0] = STATUS_OVERFLOW;
}

INLINE void storeScalar(__global float* arena, int offset, int type, float value) {
    if (type == FLOAT16) {
        vstore_half_rte(value, offset, (__global half*)arena);
        noteOverflow(arena, (Vector)value);
    } else if (type == BOOL16) {
        ((__global ushort*)arena)[offset] = value != 0;
    } else if (type == INT32) {
        ((__global int*)arena)[offset] = convert_int_sat(value);
    } else {
        arena[offset] = value;
    }
}

// Only for floats and halves, where `offset` is a multiple of VECTOR.
// The casts give one wide access, where vload4 and its kin may give four.
INLINE Vector loadVector(const __global float* arena, int offset, bool isHalf) {
    if (!isHalf)
        return *(const __global Vector*)(arena + offset);
    const HalfVector bits = *(const __global HalfVector*)((const __global ushort*)arena + offset);
    return readHalves(0, (const half*)&bits);
}

INLINE void storeVector(__global float* arena, int offset, bool isHalf, Vector value) {
    if (!isHalf) {
        *(__global Vector*)(arena + offset) = value;
        return;
    }
    HalfVector bits;
    writeHalves(value, 0, (half*)&bits);
    *(__global HalfVector*)((__global ushort*)arena + offset) = bits;
    noteOverflow(arena, value);
}

#endif
