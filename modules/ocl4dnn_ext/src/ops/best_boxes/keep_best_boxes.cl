// Sorts one image's candidates and suppresses within their classes, in one work-group.
//
// Greedy suppression is serial, but only within a block of candidates, where it is a short walk over bit masks. The
// whole work-group then tests the later candidates against the block's survivors.
// Tunables:
//   GROUP_SIZE  work-items for each image
#include "best_boxes_arguments.h"
#include "ops/detection_output/candidates.h"

#define BLOCK 32
#define ROW 6

typedef struct {
    float4 boxes[BATCH]; // best first, as left, top, right and bottom
    float scores[BATCH];
    float labels[BATCH];
    uint rivals[BATCH];         // the better candidates of its block that would suppress each one
    uint beaten[BATCH / BLOCK]; // each block's candidates that an earlier block has suppressed
} Batch;

INLINE float4 cornersOf(SOURCE source, BoxValues boxes, int image, int box) {
    const int first = boxes.offset + image * boxes.image + box * boxes.box;
    const float x = source[first];
    const float y = source[first + boxes.place];
    const float halfWidth = source[first + 2 * boxes.place] * 0.5F;
    const float halfHeight = source[first + 3 * boxes.place] * 0.5F;
    return (float4)(x - halfWidth, y - halfHeight, x + halfWidth, y + halfHeight);
}

// Multiplying avoids a division, which OpenCL need not round exactly.
INLINE bool overlap(float4 a, float4 b, float threshold) {
    const float width = fmin(a.z, b.z) - fmax(a.x, b.x);
    const float height = fmin(a.w, b.w) - fmax(a.y, b.y);
    const float either = (a.z - a.x) * (a.w - a.y) + (b.z - b.x) * (b.w - b.y) - width * height;
    return (width > 0) & (height > 0) & (width * height > threshold * either);
}

INLINE bool areRivals(const __local Batch* batch, int a, int b, float threshold) {
    return batch->labels[a] == batch->labels[b] && overlap(batch->boxes[a], batch->boxes[b], threshold);
}

INLINE void markBeaten(__local Batch* batch, int candidate) {
    atomic_or(&batch->beaten[candidate / BLOCK], 1U << (candidate % BLOCK));
}

// One bit for each of the block's `size` candidates.
INLINE uint survivorsOf(const __local Batch* batch, int first, int size) {
    uint alive = (UINT_MAX >> (BLOCK - size)) & ~batch->beaten[first / BLOCK];
    UNROLL
    for (int i = 1; i < BLOCK; ++i)
        alive &= batch->rivals[first + i] & alive ? ~(1U << i) : UINT_MAX;
    return alive;
}

INLINE void writeRow(__global float* row, const __local Batch* batch, int candidate, float scaleX, float scaleY) {
    const float4 box = batch->boxes[candidate];
    row[0] = batch->labels[candidate];
    row[1] = batch->scores[candidate];
    row[2] = box.x * scaleX;
    row[3] = box.y * scaleY;
    row[4] = box.z * scaleX;
    row[5] = box.w * scaleY;
}

KERNEL keep_best_boxes(SOURCE source, __global float* arena, BestBoxesArguments arguments) {
    __local Selection selection;
    __local Batch batch;
    const int image = get_group_id(0);
    const int firstBox = image * arguments.boxCount;
    __global ulong* keys = (__global ulong*)(arena + arguments.keyOffset) + firstBox;
    __global float4* keptBoxes = (__global float4*)(arena + arguments.keptOffset) + image * arguments.mostKept;
    __global float* rows = arena + arguments.rowOffset + image * arguments.mostKept * ROW;

    const int count = collectCandidates(&selection, keys, source, arguments.bestScoreOffset + firstBox, 1,
                                        arguments.boxCount, arguments.scoreThreshold);
    int kept = 0;
    ulong highest = ULONG_MAX;
    for (int examined = 0; examined < count && kept < arguments.mostKept; examined += BATCH) {
        const int taken = min(BATCH, count - examined);
        if (count > BATCH)
            highest = selectBatch(&selection, keys, count, examined, taken, highest);
        sortPiles(&selection, taken);
        FOR_SHARE (i, taken) {
            const ulong key = selection.keys[i];
            const float4 box = cornersOf(source, arguments.boxes, image, priorIn(key));
            const float label = source[arguments.bestClassOffset + firstBox + priorIn(key)];
            const int rank = rankOf(&selection, taken, key);
            batch.boxes[rank] = box;
            batch.scores[rank] = scoreIn(key);
            batch.labels[rank] = label;
        }
        FOR_SHARE (i, BATCH) {
            batch.rivals[i] = 0;
            if (i < BATCH / BLOCK)
                batch.beaten[i] = 0;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        FOR_SHARE (pair, taken * BLOCK) {
            const int own = pair / BLOCK;
            const int better = own - own % BLOCK + pair % BLOCK;
            if (better < own && areRivals(&batch, better, own, arguments.overlapThreshold))
                atomic_or(&batch.rivals[own], 1U << (pair % BLOCK));
        }
        FOR_SHARE (own, taken) {
            bool isBeaten = false;
            for (int row = 0; row < kept; ++row)
                isBeaten |= (rows[row * ROW] == batch.labels[own]) &
                            overlap(keptBoxes[row], batch.boxes[own], arguments.overlapThreshold);
            if (isBeaten)
                markBeaten(&batch, own);
        }
        barrier(CLK_LOCAL_MEM_FENCE);

        for (int first = 0; first < taken && kept < arguments.mostKept; first += BLOCK) {
            const uint alive = survivorsOf(&batch, first, min(BLOCK, taken - first));
            FOR_SHARE (own, BLOCK) {
                const int row = kept + popcount(alive & ((1U << own) - 1));
                if ((alive >> own & 1) && row < arguments.mostKept) {
                    keptBoxes[row] = batch.boxes[first + own];
                    writeRow(rows + row * ROW, &batch, first + own, arguments.scaleX, arguments.scaleY);
                }
            }
            FOR_SHARE (pair, (taken - first - BLOCK) * BLOCK) {
                const int later = first + BLOCK + pair / BLOCK;
                if ((alive >> (pair % BLOCK) & 1) &&
                    areRivals(&batch, first + pair % BLOCK, later, arguments.overlapThreshold))
                    markBeaten(&batch, later);
            }
            kept += popcount(alive);
            barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
        }
    }
    FOR_SHARE (i, (arguments.mostKept - kept) * ROW) {
        rows[kept * ROW + i] = 0;
    }
}
