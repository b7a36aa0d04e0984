// Fills the scratch of cell_step.h with the initial state, and its padding with zeros.
#include "cell_step.h"

KERNEL recurrence_start(SOURCE source, __global float* arena, RecurrenceArguments layer) {
    const Unit unit = ownUnit(layer);
    if (unit.sample >= layer.samples)
        return;
    const bool isReal = unit.number < layer.units;
    const int place = placeInState(layer, unit);
    storeScalar(arena, stateBefore(layer, 0) + place, INPUT_HALF,
                isReal ? initialValue(source, layer, layer.initialHidden, unit) : 0);
    storeScalar(arena, stateBefore(layer, 1) + place, INPUT_HALF, 0);
    arena[layer.memoryOffset + place] = isReal ? initialValue(source, layer, layer.initialMemory, unit) : 0;
}
