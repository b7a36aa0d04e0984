// Reductions along one axis, by a team of work-items for each line.
// Tunables:
//   TEAM   work-items in a team, a power of two. They meet in local memory
//   LANES  if set, the team is a subgroup
#ifndef OCL4DNN_LINES_H
#define OCL4DNN_LINES_H

#include "device/common.h"

#if LANES
#include "device/subgroup.h"
#define LINE_KERNEL SUBGROUP_KERNEL
#define BEGIN_TEAM BEGIN_SUBGROUPS
#define teamSum(value) subgroupSum(subgroups, value)
#define teamMaximum(value) subgroupMaximum(subgroups, value)
#else
#define LINE_KERNEL KERNEL
#define BEGIN_TEAM __local float teamValues[GROUP_SIZE]
#define teamSum(value) teamReduce(teamValues, value, false)
#define teamMaximum(value) teamReduce(teamValues, value, true)

INLINE float teamReduce(__local float* values, float value, bool takesMaximum) {
    for (int distance = TEAM / 2; distance > 0; distance /= 2) {
        values[get_local_id(0)] = value;
        barrier(CLK_LOCAL_MEM_FENCE);
        const float other = values[get_local_id(0) ^ distance];
        value = takesMaximum ? fmax(value, other) : value + other;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return value;
}
#endif

// A work-item's share of a line is every TEAM-th element from `first`. Teams past the last line get none.
typedef struct {
    int start, first, end;
} Share;

INLINE Share ownShare(LineArguments arguments) {
    int line = get_global_id(0) / TEAM;
    Share share;
    share.first = get_local_id(0) % TEAM;
    share.end = line < arguments.lines ? arguments.length : 0;
    share.start = peel(&line, arguments.stride);
    share.start += line * arguments.length * arguments.stride.value;
    return share;
}

INLINE float loadFromLine(SOURCE source, LineArguments arguments, Share share, int i) {
    return loadScalar(source, arguments.inputOffset + share.start + i * arguments.stride.value, INPUT_HALF);
}

INLINE void storeInLine(__global float* arena, LineArguments arguments, Share share, int i, float value) {
    storeScalar(arena, arguments.outputOffset + share.start + i * arguments.stride.value, OUTPUT_HALF, value);
}

#endif
