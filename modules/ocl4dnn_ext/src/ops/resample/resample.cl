// Picks or blends elements along the middle axis of [outer][length][inner], by a table.
// Tunables:
//   VECTOR  inner elements for each work-item
#include "ops/elementwise/elements.h"
#include "resample_arguments.h"

KERNEL resample(SOURCE source, __global float* arena, const __global ResampleTap* taps, ResampleArguments arguments) {
    int index = get_global_id(0);
    if (index >= arguments.count)
        return;
    const int inner = arguments.vectors.value * VECTOR;
    const int position = peel(&index, arguments.vectors) * VECTOR;
    const ResampleTap tap = taps[peel(&index, arguments.outputLength)];
    const int line = arguments.inputOffset + index * arguments.inputLength * inner + position;

    Vector value = arguments.fill;
    if (tap.first >= 0)
        value = loadVector(source, line + tap.first * inner, INPUT_HALF);
    if (tap.weight != 0)
        value += tap.weight * (loadVector(source, line + tap.second * inner, INPUT_HALF) - value);
    finishElements(source, arena, arguments.elements, get_global_id(0), value);
}
