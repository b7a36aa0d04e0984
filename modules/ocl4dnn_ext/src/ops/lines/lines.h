// For kernels in which a team of work-items works along each line of a tensor.
// Tunables:
//   TEAM         work-items in a team, a power of two. They meet in local memory
//   LANES        if set, the team is a subgroup
//   HELD         if set, a work-item has at most that many elements, and keeps them in registers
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

#if HELD
#define FOR_EACH_TURN(share)                                                                                           \
    UNROLL                                                                                                             \
    for (int turn = 0; turn < HELD; ++turn)                                                                            \
        if (positionIn(share, turn) < (share).end)
#else
#define HELD 0
#define FOR_EACH_TURN(share) for (int turn = 0; positionIn(share, turn) < (share).end; ++turn)
#endif

// A work-item's share of a line is every TEAM-th element from `first`. Teams past the last line get none.
typedef struct {
    int line, start, first, end;
    float held[HELD + !HELD];
} Share;

INLINE int positionIn(Share share, int turn) {
    return share.first + turn * TEAM;
}

// Turns past the end give the line's last element.
INLINE int numberIn(LineArguments arguments, Share share, int turn) {
    const int position = positionIn(share, turn);
    return share.start + (HELD ? min(position, arguments.length - 1) : position) * arguments.stride.value;
}

INLINE Share ownShare(SOURCE source, LineArguments arguments) {
    const uint item = get_local_id(0);
    Share share = {get_group_id(0) * GROUP_LINES + (INTERLEAVED ? item % GROUP_LINES : item / TEAM)};
    int line = min(share.line, arguments.lines - 1);
    share.first = item / MEMBER_DISTANCE % TEAM;
    share.end = share.line < arguments.lines ? arguments.length : 0;
    share.start = peel(&line, arguments.stride);
    share.start += line * arguments.length * arguments.stride.value;
    AWAIT_INPUTS;
    UNROLL
    for (int turn = 0; turn < HELD; ++turn)
        share.held[turn] = loadScalar(source, arguments.inputOffset + numberIn(arguments, share, turn), INPUT_TYPE);
    return share;
}

INLINE float elementIn(SOURCE source, LineArguments arguments, Share share, int turn) {
    return HELD ? share.held[turn]
                : loadScalar(source, arguments.inputOffset + numberIn(arguments, share, turn), INPUT_TYPE);
}

// Turns x into f(x - shift) * factor - drop, where f is the exponential or else nothing.
typedef struct {
    float shift, factor, drop;
    int exponentiates;
} Mapping;

INLINE Finished finishedIn(SOURCE source, LineArguments arguments, Share share, int turn, Mapping mapping) {
    const float shifted = elementIn(source, arguments, share, turn) - mapping.shift;
    return finishedElements(source, arguments.elements, numberIn(arguments, share, turn),
                            (mapping.exponentiates ? exp(shifted) : shifted) * mapping.factor - mapping.drop);
}

// For an output of the input's shape.
INLINE void finishShare(SOURCE source, __global float* arena, LineArguments arguments, Share share, Mapping mapping) {
#if HELD
    // With no condition between them, the epilogue's loads are all in flight at once.
    Finished results[HELD];
    UNROLL
    for (int turn = 0; turn < HELD; ++turn)
        results[turn] = finishedIn(source, arguments, share, turn, mapping);
    FOR_EACH_TURN (share)
        storeElements(arena, results[turn]);
#else
    FOR_EACH_TURN (share)
        storeElements(arena, finishedIn(source, arguments, share, turn, mapping));
#endif
}

// What is summed, for an element x and a parameter p.
enum Summand { DEVIATION, SQUARED_DEVIATION, EXPONENTIAL_OF_DEVIATION, MAGNITUDE, POWER_OF_MAGNITUDE };

INLINE float withSummand(float sum, int summand, float x, float p) {
    // Left to itself, a compiler fuses these two roundings in some programs only, and a chain's bits would then differ.
    if (summand == DEVIATION || summand == SQUARED_DEVIATION)
        return summand == DEVIATION ? sum + (x - p) : mad(x - p, x - p, sum);
    return sum + (summand == EXPONENTIAL_OF_DEVIATION ? exp(x - p) : summand == MAGNITUDE ? fabs(x) : pow(fabs(x), p));
}

// Sums in runs, or a long line would outgrow its terms and lose them.
INLINE float shareSum(SOURCE source, LineArguments arguments, Share share, int summand, float parameter) {
    float total = 0;
    for (Share run = share; run.first < share.end; run.first += SUMMED_RUN * TEAM) {
        run.end = min(run.first + SUMMED_RUN * TEAM, share.end);
        float sum = 0;
        FOR_EACH_TURN (run)
            sum = withSummand(sum, summand, elementIn(source, arguments, run, turn), parameter);
        if (HELD)
            return sum;
        total += sum;
    }
    return total;
}

// Of the elements times `sign`. It passes over NaNs.
INLINE float shareMaximum(SOURCE source, LineArguments arguments, Share share, float sign) {
    float maximum = -INFINITY;
    FOR_EACH_TURN (share)
        maximum = fmax(maximum, sign * elementIn(source, arguments, share, turn));
    return maximum;
}

#endif
