// Non-maximum suppression in a decoded YOLO head, [image][box][cell], by one work-group for each image and class.
//
// Each round keeps the best undecided box and drops those that overlap it. An undecided box has its score negated in
// the output. A work-item alone touches every GROUP_SIZE-th box there, so only the winner passes between work-items.
// Tunables:
//   GROUP_SIZE  a power of two
#include "device/common.h"
#include "region_arguments.h"

// Boxes are a centre and a size.
INLINE bool overlap(float4 a, float4 b, float threshold) {
    const float2 start = fmax(a.xy - a.zw * 0.5F, b.xy - b.zw * 0.5F);
    const float2 shared = fmax(fmin(a.xy + a.zw * 0.5F, b.xy + b.zw * 0.5F) - start, 0.0F);
    const float areas = a.z * a.w + b.z * b.w;
    const float intersection = shared.x * shared.y;
    // OpenCV takes two empty boxes for the same one.
    return areas <= 0x1p-52F ? threshold < 1 : intersection > threshold * (areas - intersection);
}

// Orders by score, and then by the lower index. Zero stands for no box.
INLINE ulong rankOf(float score, int box) {
    return score > 0 ? upsample(as_uint(score), ~(uint)box) : 0;
}

INLINE ulong groupMaximum(__local ulong* ranks, ulong rank) {
    for (int distance = GROUP_SIZE / 2; distance > 0; distance /= 2) {
        ranks[get_local_id(0)] = rank;
        barrier(CLK_LOCAL_MEM_FENCE);
        rank = max(rank, ranks[get_local_id(0) ^ distance]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    return rank;
}

KERNEL region_suppression(SOURCE source, __global float* arena, RegionSuppressionArguments arguments) {
    __local ulong ranks[GROUP_SIZE];
    int image = get_group_id(0);
    const int position = CELL_FIRST_SCORE + peel(&image, arguments.classes);
    const int length = CELL_FIRST_SCORE + arguments.classes.value;
    const __global float* input = source + arguments.inputOffset + image * arguments.boxes * length;
    __global float* output = arena + arguments.outputOffset + image * arguments.boxes * length;

    ulong best = 0;
    for (int box = get_local_id(0); box < arguments.boxes; box += GROUP_SIZE) {
        for (int i = 0; i < CELL_FIRST_SCORE && position == CELL_FIRST_SCORE; ++i)
            output[box * length + i] = input[box * length + i];
        const float score = input[box * length + position];
        output[box * length + position] = score > 0 ? -score : 0;
        best = max(best, rankOf(score, box));
    }

    while ((best = groupMaximum(ranks, best)) != 0) {
        const int winner = ~(uint)best;
        const float4 kept = vload4(0, input + winner * length);
        best = 0;
        for (int box = get_local_id(0); box < arguments.boxes; box += GROUP_SIZE) {
            const float score = -output[box * length + position];
            if (score <= 0)
                continue;
            if (box == winner)
                output[box * length + position] = score;
            else if (overlap(kept, vload4(0, input + box * length), arguments.overlapThreshold))
                output[box * length + position] = 0;
            else
                best = max(best, rankOf(score, box));
        }
    }
}
