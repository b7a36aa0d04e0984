// Operations across the lanes of a subgroup, in one version for each kind of driver. Every lane of the work-group
// must make each call, since the emulation uses barriers.
//
//   BEGIN_SUBGROUPS                                  opens a kernel's body and declares `subgroups`
//   laneNumber()
//   subgroupShuffle(subgroups, value, from)          each lane names the lane that it reads
//   subgroupBroadcast(subgroups, value, from)        all name the same one
//   subgroupSum, subgroupMaximum (subgroups, value)  every lane gets the result
//   subgroupBlockRead(pointer)                       pointer[laneNumber()], for a pointer that all share
// Defines:
//   LANES  lanes in a subgroup
//   one of LANES_INTEL, LANES_KHRONOS_SHUFFLE, LANES_KHRONOS, LANES_NVIDIA, LANES_AMD and LANES_EMULATED
#ifndef OCL4DNN_SUBGROUP_H
#define OCL4DNN_SUBGROUP_H

#include "common.h"

#if LANES_REQUIRED_SIZE
#define SUBGROUP_KERNEL __attribute__((intel_reqd_sub_group_size(LANES))) KERNEL
#else
#define SUBGROUP_KERNEL KERNEL
#endif

#if defined(cl_khr_subgroups) && (LANES_KHRONOS || LANES_KHRONOS_SHUFFLE)
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#endif

// Where the versions that lack a shuffle exchange their values.
typedef __local uint* Subgroups;
#if LANES_EMULATED || LANES_KHRONOS
#ifndef EXCHANGED_WORDS
#define EXCHANGED_WORDS 1
#endif
#define BEGIN_SUBGROUPS __local uint subgroups[GROUP_SIZE * EXCHANGED_WORDS]
#else
#define BEGIN_SUBGROUPS const Subgroups subgroups = 0
#endif

INLINE int laneNumber(void) {
    return (uint)get_local_id(0) % LANES;
}

INLINE float subgroupShuffle(Subgroups subgroups, float value, int from) {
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
#define subgroupBarrier sub_group_barrier
#else
#define subgroupBarrier barrier
#endif
    subgroups[get_local_id(0)] = as_uint(value);
    subgroupBarrier(CLK_LOCAL_MEM_FENCE);
    const float result = as_float(subgroups[get_local_id(0) - laneNumber() + from]);
    subgroupBarrier(CLK_LOCAL_MEM_FENCE);
    return result;
#endif
}

INLINE float subgroupBroadcast(Subgroups subgroups, float value, int from) {
#if LANES_INTEL || LANES_KHRONOS || LANES_KHRONOS_SHUFFLE
    return sub_group_broadcast(value, (uint)from);
#elif LANES_AMD
    return as_float(__builtin_amdgcn_readlane(as_int(value), from));
#else
    return subgroupShuffle(subgroups, value, from);
#endif
}

INLINE float subgroupSum(Subgroups subgroups, float value) {
#if LANES_INTEL || LANES_KHRONOS
    return sub_group_reduce_add(value);
#else
    UNROLL
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value += subgroupShuffle(subgroups, value, laneNumber() ^ distance);
    return value;
#endif
}

INLINE float subgroupMaximum(Subgroups subgroups, float value) {
#if LANES_INTEL || LANES_KHRONOS
    return sub_group_reduce_max(value);
#else
    UNROLL
    for (int distance = LANES / 2; distance > 0; distance /= 2)
        value = fmax(value, subgroupShuffle(subgroups, value, laneNumber() ^ distance));
    return value;
#endif
}

INLINE float subgroupBlockRead(const __global float* pointer) {
#if LANES_INTEL
    return as_float(intel_sub_group_block_read((const __global uint*)pointer));
#else
    return pointer[laneNumber()];
#endif
}

#endif
