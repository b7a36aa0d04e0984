// Merges the classes' sorted survivors into output rows. A survivor's row is the number of better ones, which a binary
// search of each class gives, so nothing is moved twice. A work-group takes SLOTS survivors of one list.
// Tunables:
//   SLOTS, SEARCHERS  survivors for each work-group, and work-items that share the classes for each
#include "boxes.h"

INLINE int countBetter(const __global float* scores, int count, float score, bool winsTies) {
    int low = 0;
    while (low < count) {
        const int middle = (low + count) / 2;
        const bool better = winsTies ? scores[middle] >= score : scores[middle] > score;
        low = better ? middle + 1 : low;
        count = better ? count : middle;
    }
    return low;
}

// A driver may run this kernel although the one before it has failed, and left anything there.
INLINE int survivorCount(__global float* arena, DetectionArguments detection, int list) {
    return clamp(*keptCountOf(arena, detection, list), 0, detection.keptPerClass);
}

// The same for the whole work-group, even in a stalled chain, where the count may still be changing.
INLINE int agreedCount(__local int* parts, __global float* arena, DetectionArguments detection, int list) {
    if (SEARCHERS == 1)
        return survivorCount(arena, detection, list);
    if (get_local_id(0) == 0)
        parts[GROUP_SIZE] = survivorCount(arena, detection, list);
    barrier(CLK_LOCAL_MEM_FENCE);
    return parts[GROUP_SIZE];
}

INLINE int sumOfSearchers(__local int* parts, int part) {
    if (SEARCHERS == 1)
        return part;
    parts[get_local_id(0)] = part;
    barrier(CLK_LOCAL_MEM_FENCE);
    int sum = 0;
    for (int searcher = 0; searcher < SEARCHERS; ++searcher)
        sum += parts[searcher * SLOTS + get_local_id(0) % SLOTS];
    barrier(CLK_LOCAL_MEM_FENCE);
    return sum;
}

KERNEL rank_detections(__global float* arena, DetectionArguments detection) {
    __local int parts[GROUP_SIZE + 1];
    const int groupsPerList = DIVIDE_ROUNDING_UP(detection.keptPerClass, SLOTS);
    const int list = (int)get_group_id(0) / groupsPerList;
    const int slot = (int)get_group_id(0) % groupsPerList * SLOTS + get_local_id(0) % SLOTS;
    const int searcher = get_local_id(0) / SLOTS;
    const int image = list / detection.classes;
    const int label = list % detection.classes;
    const int survivors = agreedCount(parts, arena, detection, list);
    const int end = detection.images * detection.rowsPerImage * DETECTION_ROW;
    // Most work-groups have no survivor to place, and no row to clear.
    if ((int)get_group_id(0) % groupsPerList * SLOTS >= survivors &&
        (int)get_group_id(0) >= DIVIDE_ROUNDING_UP(end, GROUP_SIZE))
        return;
    const bool exists = slot < survivors;
    const float score = exists ? keptScoresOf(arena, detection, list)[slot] : 0;
    const float4 box = exists ? keptBoxesOf(arena, detection, list)[slot] : (float4)0;

    int rank = 0;
    for (int other = searcher; other < detection.classes && exists; other += SEARCHERS) {
        const int rival = list - label + other;
        rank += other == label ? slot
                               : countBetter(keptScoresOf(arena, detection, rival),
                                             survivorCount(arena, detection, rival), score, other < label);
    }
    rank = sumOfSearchers(parts, rank);

    int firstRow = 0;
    int total = 0;
    for (int each = 0; each < detection.images; ++each) {
        int found = 0;
        for (int other = searcher; other < detection.classes; other += SEARCHERS)
            found += survivorCount(arena, detection, each * detection.classes + other);
        firstRow = each == image ? total : firstRow;
        total += min(sumOfSearchers(parts, found), detection.rowsPerImage);
    }

    __global float* rows = arena + detection.rowOffset;
    if (exists && searcher == 0 && rank < detection.rowsPerImage) {
        __global float* row = rows + (firstRow + rank) * DETECTION_ROW;
        row[0] = image;
        row[1] = label;
        row[2] = score;
        vstore4(box, 0, row + 3);
    }
    const int workItems = detection.images * detection.classes * groupsPerList * GROUP_SIZE;
    for (int i = total * DETECTION_ROW + get_global_id(0); i < end; i += workItems)
        rows[i] = 0;
    if (get_global_id(0) == 0)
        ((__global int*)arena)[detection.totalOffset] = total;
}
