// For kernels in which a team of work-items works along each line of a tensor.
// Tunables:
//   TEAM         work-items in a team, a power of two. They meet in local memory
//   LANES        if set, the team is a subgroup
// Defines:
//   INTERLEAVED  neighbouring work-items take neighbouring lines, since a line's own elements lie apart
//   INPUT_TYPE, and those of elements.h
#ifndef OCL4DNN_LINES_H
#define OCL4DNN_LINES_H

#include "line_arguments.h"
#include "ops/elementwise/elements.h"

#define GROUP_LINES (GROUP_SIZE / TEAM)
// From one member of a team to the next.
#define MEMBER_DISTANCE (INTERLEAVED ? GROUP_LINES : 1)

#if LANES
#include "device/subgroup.h"
#define LINE_KERNEL SUBGROUP_KERNEL
#define BEGIN_TEAM BEGIN_SUBGROUPS
#define teamExchange(value, distance) subgroupShuffle(subgroups, value, laneNumber() ^ (distance))
#define teamSum(value) subgroupSum(subgroups, value)
#define teamMaximum(value) subgroupMaximum(subgroups, value)
#else
#define LINE_KERNEL KERNEL
#define BEGIN_TEAM __local float teamValues[GROUP_SIZE]
#define teamExchange(value, distance) exchangeInTeam(teamValues, value, distance)
#define teamSum(value) teamReduce(teamValues, value, false)
#define teamMaximum(value) teamReduce(teamValues, value, true)

// Gives the value of the member whose number differs in the bit `distance`.
INLINE float exchangeInTeam(__local float* values, float value, int distance) {
    values[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    const float other = values[get_local_id(0) ^ (distance * MEMBER_DISTANCE)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return other;
}

INLINE float teamReduce(__local float* values, float value, bool takesMaximum) {
    for (int distance = TEAM / 2; distance > 0; distance /= 2) {
        const float other = exchangeInTeam(values, value, distance);
        value = takesMaximum ? fmax(value, other) : value + other;
    }
    return value;
}
#endif

// A work-item's share of a line is every TEAM-th element from `first`. Teams past the last line get none.
typedef struct {
    int line, start, first, end;
} Share;

INLINE Share ownShare(LineArguments arguments) {
    const uint item = get_local_id(0);
    Share share;
    int line = share.line = get_group_id(0) * GROUP_LINES + (INTERLEAVED ? item % GROUP_LINES : item / TEAM);
    share.first = item / MEMBER_DISTANCE % TEAM;
    share.end = line < arguments.lines ? arguments.length : 0;
    share.start = peel(&line, arguments.stride);
    share.start += line * arguments.length * arguments.stride.value;
    return share;
}

INLINE float loadFromLine(SOURCE source, LineArguments arguments, Share share, int i) {
    return loadScalar(source, arguments.inputOffset + share.start + i * arguments.stride.value, INPUT_TYPE);
}

// For an output of the input's shape.
INLINE void finishInLine(SOURCE source, __global float* arena, LineArguments arguments, Share share, int i,
                         float value) {
    finishElements(source, arena, arguments.elements, share.start + i * arguments.stride.value, value);
}

// What is summed, for an element x and a parameter p.
enum Summand { DEVIATION, SQUARED_DEVIATION, EXPONENTIAL_OF_DEVIATION, MAGNITUDE, POWER_OF_MAGNITUDE };

INLINE float summandOf(int summand, float x, float p) {
    if (summand == DEVIATION || summand == SQUARED_DEVIATION)
        return summand == DEVIATION ? x - p : (x - p) * (x - p);
    return summand == EXPONENTIAL_OF_DEVIATION ? exp(x - p) : summand == MAGNITUDE ? fabs(x) : pow(fabs(x), p);
}

// Sums in runs, or a long line would outgrow its terms and lose them.
INLINE float shareSum(SOURCE source, LineArguments arguments, Share share, int summand, float parameter) {
    const int run = SUMMED_RUN * TEAM;
    float total = 0;
    for (int first = share.first; first < share.end; first += run) {
        float sum = 0;
        for (int i = first; i < min(first + run, share.end); i += TEAM)
            sum += summandOf(summand, loadFromLine(source, arguments, share, i), parameter);
        total += sum;
    }
    return total;
}

// Of the elements times `sign`. It passes over NaNs.
INLINE float shareMaximum(SOURCE source, LineArguments arguments, Share share, float sign) {
    float maximum = -INFINITY;
    for (int i = share.first; i < share.end; i += TEAM)
        maximum = fmax(maximum, sign * loadFromLine(source, arguments, share, i));
    return maximum;
}

#endif
