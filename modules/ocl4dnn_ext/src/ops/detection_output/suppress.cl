// Top-k and non-maximum suppression, by one work-group for each list.
//
// Greedy suppression is serial, but only within a block of candidates. The work-group first tests the whole block
// against the boxes kept so far and against itself, which leaves a short walk over bit masks.
// Tunables:
//   GROUP_SIZE  work-items for each list
//   LANES       if set, the work-group is one subgroup, and each lane holds one candidate of the block
#include "boxes.h"
#include "candidates.h"

#if LANES
#include "device/subgroup.h"
#define SUPPRESS_KERNEL SUBGROUP_KERNEL
#define BLOCK LANES
#else
#define SUPPRESS_KERNEL KERNEL
#define BLOCK 32
#endif

typedef struct {
    float4 boxes[BATCH]; // the batch, best first
    float4 keptBoxes[BATCH];
    float scores[BATCH];
    uint rivals[BATCH];         // the better candidates of its block that each one overlaps
    uint beaten[BATCH / BLOCK]; // each block's candidates that overlap a kept box
    int kept;
} Batch;

typedef struct {
    __global float4* boxes;
    __global float* scores;
    int capacity;
} Survivors;

INLINE float4 keptBox(const __local Batch* batch, Survivors survivors, int number) {
    return number < BATCH ? batch->keptBoxes[number] : survivors.boxes[number];
}

INLINE void keep(__local Batch* batch, Survivors survivors, int candidate, int number) {
    if (number >= survivors.capacity)
        return;
    survivors.boxes[number] = batch->boxes[candidate];
    survivors.scores[number] = batch->scores[candidate];
    if (number < BATCH)
        batch->keptBoxes[number] = batch->boxes[candidate];
}

// Both versions settle `size` candidates from `first`, and return the new number of kept boxes.
#if LANES
INLINE int settleBlock(Subgroups subgroups, __local Batch* batch, Survivors survivors, DetectionArguments detection,
                       int first, int size, int kept) {
    const float4 box = batch->boxes[first + min(laneNumber(), size - 1)];
    bool alive = laneNumber() < size;
    for (int other = 0; other < kept; ++other)
        alive &= !overlapsTooMuch(detection, keptBox(batch, survivors, other), box);
    int number = 0;
    for (int lane = 0; lane < size; ++lane) {
        const bool survives = subgroupBroadcast(subgroups, alive ? 1.0F : 0.0F, lane) != 0;
        if (survives && lane < laneNumber())
            alive &= !overlapsTooMuch(detection, batch->boxes[first + lane], box);
        number = lane == laneNumber() ? kept : number;
        kept += survives;
    }
    if (alive)
        keep(batch, survivors, first + laneNumber(), number);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return kept;
}
#else
INLINE int settleBlock(int subgroups, __local Batch* batch, Survivors survivors, DetectionArguments detection,
                       int first, int size, int kept) {
    // Each of a candidate's work-items tests it against some of the better boxes.
    const int testers = DIVIDE_ROUNDING_UP(GROUP_SIZE, BLOCK);
    const int tester = (uint)get_local_id(0) / BLOCK;
    for (int own = (uint)get_local_id(0) % BLOCK; own < size; own += GROUP_SIZE) {
        const float4 box = batch->boxes[first + own];
        bool isBeaten = false;
#pragma unroll 1
        for (int other = tester; other < kept; other += testers)
            isBeaten |= overlapsTooMuch(detection, keptBox(batch, survivors, other), box);
        if (isBeaten)
            atomic_or(&batch->beaten[first / BLOCK], 1U << own);
#pragma unroll 1
        for (int other = tester; other < own; other += testers)
            if (overlapsTooMuch(detection, batch->boxes[first + other], box))
                atomic_or(&batch->rivals[first + own], 1U << other);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) < BLOCK) {
        uint alive = (UINT_MAX >> (BLOCK - size)) & ~batch->beaten[first / BLOCK];
        UNROLL
        for (int i = 1; i < BLOCK; ++i)
            alive &= batch->rivals[first + i] & alive ? ~(1U << i) : UINT_MAX;
        FOR_SMALL_SHARE (own, BLOCK) {
            if (alive >> own & 1)
                keep(batch, survivors, first + own, kept + popcount(alive & ((1U << own) - 1)));
        }
        if (get_local_id(0) == 0)
            batch->kept = kept + popcount(alive);
    }
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    return batch->kept;
}
#endif

SUPPRESS_KERNEL suppress(SOURCE source, __global float* arena, DetectionArguments detection) {
#if LANES
    BEGIN_SUBGROUPS;
#else
    const int subgroups = 0;
#endif
    __local Selection selection[1]; // arrays, as a chain needs them
    __local Batch batch[1];
    const int list = get_group_id(0);
    const int image = list / detection.classes;
    const int label = list % detection.classes;
    const Survivors survivors = {keptBoxesOf(arena, detection, list), keptScoresOf(arena, detection, list),
                                 detection.keptPerClass};
    __global ulong* keys = (__global ulong*)(arena + detection.candidateOffset) + list * detection.priors;

    const int count = collectCandidates(
        selection, keys, source, detection.scoreOffset + image * detection.priors * detection.classes + label,
        detection.classes, label == detection.backgroundClass ? 0 : detection.priors, detection.scoreThreshold);
    const int wanted = min(count, detection.candidatesPerClass);
    int kept = 0;
    ulong highest = ULONG_MAX;
    for (int examined = 0; examined < wanted && kept < survivors.capacity; examined += BATCH) {
        const int taken = min(BATCH, wanted - examined);
        if (count > BATCH)
            highest = selectBatch(selection, keys, count, examined, taken, highest);
        const int selected = count > BATCH ? min(selection->gathered, BATCH) : count;
        sortPiles(selection, selected);
        FOR_SHARE (i, selected) {
            const ulong key = selection->keys[i];
            const int prior = (uint)priorIn(key) < (uint)detection.priors ? priorIn(key) : 0;
            const float4 box = decodeBox(source, detection, image, label, prior);
            const int rank = rankOf(selection, selected, key);
            batch->boxes[rank] = box;
            batch->scores[rank] = scoreIn(key);
        }
        FOR_SMALL_SHARE (i, BATCH) {
            batch->rivals[i] = 0;
            batch->beaten[i / BLOCK] = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int first = 0; first < taken && kept < survivors.capacity; first += BLOCK)
            kept = settleBlock(subgroups, batch, survivors, detection, first, min(BLOCK, taken - first), kept);
    }
    if (get_local_id(0) == 0)
        *keptCountOf(arena, detection, list) = min(kept, survivors.capacity);
}
