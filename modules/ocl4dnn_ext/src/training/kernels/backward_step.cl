// A step back with a work-item for each unit: the first step, which has no product, or plainly any later one.
//   weights  [unit][gate][unit]
// Defines:
//   IS_FIRST, and those of backward_cell.h
#include "backward_cell.h"

KERNEL backward_step(SOURCE source, __global float* arena, SOURCE weights, BackwardArguments layer) {
    int sample = get_group_id(0) * GROUP_SIZE + get_local_id(0);
    const int unit = peel(&sample, layer.units);
    if (sample >= layer.samples)
        return;
    const int depth = IS_FIRST ? 0 : layer.units.value * GATES;
    const int start = layer.outputOffset + firstPlaceOfStep(layer, get_global_offset(0)) * GATES + sample * depth;
    float fromLater = 0;
    for (int i = 0; i < depth; ++i)
        fromLater += source[start + i] * weights[i * layer.units.value + unit];
    stepBack(source, arena, layer, IS_FIRST ? 0 : get_global_offset(0) + 1, sample, unit, fromLater);
}
