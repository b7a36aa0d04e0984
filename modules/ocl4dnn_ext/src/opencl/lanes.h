// Operations across the lanes of a subgroup, in one version for each kind of driver. Every lane of the work-group
// must make each call, since the emulation uses barriers.
//
//   BEGIN_LANES                           opens a kernel's body and declares `lanes`
//   laneNumber()
//   laneShuffle(lanes, value, from)       each lane names the lane that it reads
//   laneBroadcast(lanes, value, from)     all name the same one
//   laneSum, laneMaximum (lanes, value)   every lane gets the result
//   laneBlockRead(pointer)                pointer[laneNumber()], for a pointer that all share
// Defines:
//   LANES  lanes in a subgroup
//   one of LANES_INTEL, LANES_KHRONOS_SHUFFLE, LANES_KHRONOS, LANES_NVIDIA, LANES_AMD and LANES_EMULATED
#ifndef OCL4DNN_LANES_H
#define OCL4DNN_LANES_H

#include "common.h"

#if LANES_REQUIRED_SIZE
#define LANE_KERNEL __attribute__((intel_reqd_sub_group_size(LANES))) KERNEL
#else
#define LANE_KERNEL KERNEL
#endif

#if defined(cl_khr_subgroups) && (LANES_KHRONOS || LANES_KHRONOS_SHUFFLE)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Where the versions that lack a shuffle exchange their values.
typedef __local uint* Lanes;
#if LANES_EMULATED || LANES_KHRONOS
#ifndef EXCHANGED_WORDS
#define EXCHANGED_WORDS 1
#endif
#define BEGIN_LANES __local uint lanes[GROUP_SIZE * EXCHANGED_WORDS]
#else
#define BEGIN_LANES const Lanes lanes = 0
#endif

INLINE int laneNumber(void) {
    return (uint)get_local_id(0) % LANES;
}

INLINE float laneShuffle(Lanes lanes, float value, int from) {
#if LANES_INTEL
    return intel_sub_group_shuffle(value, (uint)from);
#elif LANES_KHRONOS_SHUFFLE
    return sub_group_shuffle(value, (uint)from);
#elif LANES_NVIDIA
    float result;
    __asm__ volatile("shfl.sync.idx.b32 %0, %1, %2, 31, -1;" : "=f"(result) : "f"(value), "r"(from));
    return result;
#elif LANES_AMD
    return as_float(__builtin_amdgcn_ds_bpermute(from * 4, as_int(value)));
#else
#if LANES_KHRONOS
#define laneBarrier sub_group_barrier
#else
#define laneBarrier barrier
#endif
    lanes[get_local_id(0)] = as_uint(value);
    laneBarrier(CLK_LOCAL_MEM_FENCE);
    const float result = as_float(lanes[get_local_id(0) - laneNumber() + from]);
    laneBarrier(CLK_LOCAL_MEM_FENCE);
    return result;
#endif
}

INLINE float laneBroadcast(Lanes lanes, float value, int from) {
#if LANES_INTEL || LANES_KHRONOS || LANES_KHRONOS_SHUFFLE
    return sub_group_broadcast(value, (uint)from);
#elif LANES_AMD
    return as_float(__builtin_amdgcn_readlane(as_int(value), from));
#else
    return laneShuffle(lanes, value, from);
#endif
}

INLINE float laneSum(Lanes lanes, float value) {
#if LANES_INTEL || LANES_KHRONOS
    return sub_group_reduce_add(value);
#else
    UNROLL
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value += laneShuffle(lanes, value, laneNumber() ^ distance);
    return value;
#endif
}

INLINE float laneMaximum(Lanes lanes, float value) {
#if LANES_INTEL || LANES_KHRONOS
    return sub_group_reduce_max(value);
#else
    UNROLL
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value = fmax(value, laneShuffle(lanes, value, laneNumber() ^ distance));
    return value;
#endif
}

INLINE float laneBlockRead(const __global float* pointer) {
#if LANES_INTEL
    return as_float(intel_sub_group_block_read((const __global uint*)pointer));
#else
    return pointer[laneNumber()];
#endif
}

#endif
