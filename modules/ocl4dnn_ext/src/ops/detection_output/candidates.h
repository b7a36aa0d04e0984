// Finds a list's candidates, and hands them to a work-group best first, BATCH at a time.
//
// A candidate is a 64-bit key: its score, in a form that sorts as an integer, above its inverted prior. Keys are
// distinct, so ties go to the lower prior, and the order in which atomics gather them never shows.
//
// In a stalled chain, other stages may overwrite the keys in global memory, so every index that follows from them is
// bounded.
#ifndef OCL4DNN_CANDIDATES_H
#define OCL4DNN_CANDIDATES_H

#include "device/common.h"

#define BATCH 512
#define PILE 32
#define RUN 16
#define DIGITS (RUN * RUN)
#define FOR_SHARE(i, count) for (int i = get_local_id(0); i < (count); i += GROUP_SIZE)
// For a GPU's one turn or two. Unrolling those would only lengthen the build.
#define FOR_SMALL_SHARE(i, count) _Pragma("unroll 1") FOR_SHARE (i, count)

typedef struct {
    ulong keys[BATCH];
    ulong piles[BATCH]; // the same, each PILE of them sorted
    int histogram[DIGITS];
    int runs[DIGITS / RUN];
    uint lowestScore, highestScore; // as in a key
    int count;
    int gathered; // apart from `count`, which PoCL 7.1 loads again after a barrier rather than keep its value
    int digit, above;
} Selection;

INLINE ulong keyOf(float score, int prior) {
    const uint bits = as_uint(score);
    return upsample(bits >> 31 ? ~bits : bits | 0x80000000U, ~(uint)prior);
}

INLINE float scoreIn(ulong key) {
    const uint bits = key >> 32;
    return as_float(bits >> 31 ? bits & 0x7fffffffU : ~bits);
}

INLINE int priorIn(ulong key) {
    return ~(uint)key;
}

// Writes all whose scores pass the threshold to `keys`, and as many as fit to the selection. Returns their number.
INLINE int collectCandidates(__local Selection* selection, __global ulong* keys, SOURCE source, int offset, int stride,
                             int priors, float threshold) {
    if (get_local_id(0) == 0) {
        selection->count = selection->highestScore = 0;
        selection->lowestScore = UINT_MAX;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    // Loading several scores before looking at any hides their latency.
    enum { AHEAD = 4 };
    uint lowest = UINT_MAX;
    uint highest = 0;
    for (int first = get_local_id(0); first < priors; first += AHEAD * GROUP_SIZE) {
        float scores[AHEAD];
        UNROLL
        for (int i = 0; i < AHEAD; ++i)
            scores[i] = source[offset + min(first + i * GROUP_SIZE, priors - 1) * stride];
        UNROLL
        for (int i = 0; i < AHEAD; ++i) {
            const int prior = first + i * GROUP_SIZE;
            if (prior < priors && scores[i] > threshold) {
                const int slot = atomic_inc(&selection->count);
                const ulong key = keys[slot] = keyOf(scores[i], prior);
                if (slot < BATCH)
                    selection->keys[slot] = key;
                lowest = min(lowest, (uint)(key >> 32));
                highest = max(highest, (uint)(key >> 32));
            }
        }
    }
    if (lowest <= highest) {
        atomic_min(&selection->lowestScore, lowest);
        atomic_max(&selection->highestScore, highest);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return selection->count;
}

// The keys in all digits above this one, added up by runs.
INLINE int countAbove(const __local Selection* selection, int digit) {
    int above = 0;
    for (int run = digit / RUN + 1; run < DIGITS / RUN; ++run)
        above += selection->runs[run];
    for (int higher = digit + 1; higher % RUN != 0; ++higher)
        above += selection->histogram[higher];
    return above;
}

// A value that from `rank` to `rank + slack` of the keys reach. Each round cuts the range that holds it into DIGITS.
INLINE ulong cutOff(__local Selection* selection, const __global ulong* keys, int count, int rank, int slack) {
    ulong low = upsample(selection->lowestScore, 0U);
    ulong span = upsample(selection->highestScore - selection->lowestScore, UINT_MAX);
    for (bool isFound = false; !isFound;) {
        const int shift = max(56 - (int)clz(span), 0);
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_SMALL_SHARE (digit, DIGITS) {
            selection->histogram[digit] = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_SHARE (i, count) {
            const ulong key = keys[i];
            if (key >= low && key - low <= span)
                atomic_inc(&selection->histogram[(key - low) >> shift]);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_SMALL_SHARE (run, DIGITS / RUN) {
            int sum = 0;
            for (int i = 0; i < RUN; ++i)
                sum += selection->histogram[run * RUN + i];
            selection->runs[run] = sum;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_SMALL_SHARE (digit, DIGITS) {
            const int above = countAbove(selection, digit);
            if (above < rank && rank <= above + selection->histogram[digit]) {
                selection->digit = digit;
                selection->above = above;
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        low += (ulong)selection->digit << shift;
        span = (1UL << shift) - 1;
        rank -= selection->above;
        isFound = selection->histogram[(uint)selection->digit % DIGITS] <= rank + slack || shift == 0;
    }
    return low;
}

// Fills the selection with the keys from `lowest` to `highest`.
INLINE void gatherKeys(__local Selection* selection, const __global ulong* keys, int count, ulong lowest,
                       ulong highest) {
    if (get_local_id(0) == 0)
        selection->gathered = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    FOR_SHARE (i, count) {
        if (keys[i] >= lowest && keys[i] <= highest)
            selection->keys[(uint)atomic_inc(&selection->gathered) % BATCH] = keys[i];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// Readies the selection's first `count` keys for rankOf(). No key is zero.
INLINE void sortPiles(__local Selection* selection, int count) {
    FOR_SHARE (i, DIVIDE_ROUNDING_UP(count, PILE) * PILE) {
        const int first = i / PILE * PILE;
        const ulong key = i < count ? selection->keys[i] : 0;
        int place = i < count ? first : i;
        for (int other = first; other < min(first + PILE, count) && i < count; ++other)
            place += selection->keys[other] > key;
        selection->piles[place] = key;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

// The number of better keys, by a binary search of each pile.
INLINE int rankOf(const __local Selection* selection, int count, ulong key) {
    int rank = 0;
#pragma unroll 2
    for (int first = 0; first < count; first += PILE) {
        int place = first;
        UNROLL
        for (int step = PILE / 2; step > 0; step /= 2)
            place += selection->piles[place + step - 1] > key ? step : 0;
        rank += place - first + (selection->piles[place] > key);
    }
    return rank;
}

// Fills the selection with the next `taken` of more than BATCH candidates, which lie at or below `highest`. If they
// leave room, some worse ones may come too: `gathered` counts them all. Returns `highest` for the batch after.
INLINE ulong selectBatch(__local Selection* selection, const __global ulong* keys, int count, int examined, int taken,
                         ulong highest) {
    const ulong lowest = cutOff(selection, keys, count, examined + taken, BATCH - taken);
    gatherKeys(selection, keys, count, lowest, highest);
    return lowest - 1;
}

#endif
