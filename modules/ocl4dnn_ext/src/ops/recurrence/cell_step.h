// A recurrence that takes a launch for each step. The launch's global offset is the step's number, so that no argument
// changes between them. The state passes through scratch:
//   states  [2][sample][direction][padded unit], halves if the input is; a step reads one and writes the other
//   memory  [sample][direction][padded unit]
#ifndef OCL4DNN_CELL_STEP_H
#define OCL4DNN_CELL_STEP_H

#include "cell.h"

INLINE int ownStep(void) {
    return get_global_offset(0);
}

INLINE int placeInState(RecurrenceArguments layer, Unit unit) {
    return (unit.sample * layer.directions + unit.direction) * layer.paddedUnits.value + unit.number;
}

INLINE int stateBefore(RecurrenceArguments layer, int step) {
    return layer.stateOffset + (step & 1) * layer.samples * layer.directions * layer.paddedUnits.value;
}

// For kernels with a work-item to each padded unit. Those past the end get a sample that does not exist.
INLINE Unit ownUnit(RecurrenceArguments layer) {
    int index = get_group_id(0) * GROUP_SIZE + get_local_id(0);
    const int number = peel(&index, layer.paddedUnits);
    const Unit unit = {index >> (layer.directions - 1), index & (layer.directions - 1), number};
    return unit;
}

// The gates stay as they are stored, since converting them would wait for them.
typedef struct {
    StoredGates projected;
    float memory;
    int place, statePlace;
} UnitInputs;

// Only the work-item that finishes a unit may read its memory.
INLINE UnitInputs inputsOfUnit(SOURCE source, __global float* arena, RecurrenceArguments layer, Unit unit, bool isOwn) {
    UnitInputs inputs;
    inputs.place = placeAtStep(layer, unit, ownStep());
    inputs.statePlace = placeInState(layer, unit);
    inputs.projected = storedGates(source, layer, inputs.place);
    inputs.memory = CELL == PLAIN_CELL || !isOwn ? 0 : arena[layer.memoryOffset + inputs.statePlace];
    return inputs;
}

INLINE void finishUnit(__global float* arena, RecurrenceArguments layer, UnitInputs inputs, float4 recurrent,
                       float4 constants) {
    float memory = inputs.memory;
    const float hidden = advanceUnit(gatesOf(inputs.projected), recurrent, constants, layer.cellLimit, &memory);
    storeScalar(arena, stateBefore(layer, ownStep() + 1) + inputs.statePlace, INPUT_HALF, hidden);
    if (CELL != PLAIN_CELL)
        arena[layer.memoryOffset + inputs.statePlace] = memory;
    storeOutputs(arena, layer, inputs.place, hidden, memory);
}

#endif
