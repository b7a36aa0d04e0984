// Takes the place of the core's epilogue in the product of a step, whose rows are samples and whose groups are
// directions. The gates' constants travel as its biases.
// Defines:
//   UNITS_IN_VECTORS  a plain cell's units fill whole vectors
#ifndef OCL4DNN_CELL_EPILOGUE_H
#define OCL4DNN_CELL_EPILOGUE_H

#include "cell_step.h"

typedef RecurrenceArguments OwnEpilogue;

INLINE int inputShiftOf(RecurrenceArguments layer) {
    return stateBefore(layer, ownStep()) - layer.stateOffset;
}

#if UNITS_IN_VECTORS
// Stored one by one, each unit would cost the shared cache a partial write.
#if INPUT_HALF
typedef HalfVector StoredVector;
#else
typedef Vector StoredVector;
#endif

typedef struct {
    StoredVector projected;
} OwnInputs;

INLINE OwnInputs ownInputsAt(SOURCE source, __global float* arena, RecurrenceArguments layer, int sample, int direction,
                             int column, bool isOwn) {
    const Unit first = {sample, direction, min(column, layer.units - VECTOR)};
    const int offset = layer.projectedOffset + placeAtStep(layer, first, ownStep());
    const OwnInputs inputs = {*(const __global StoredVector*)((const __global StoredGate*)source + offset)};
    return inputs;
}

INLINE void finishOwnVector(SOURCE source, __global float* arena, RecurrenceArguments layer, int sample, int direction,
                            int column, Vector sums, Vector constants, OwnInputs inputs) {
    if (column >= layer.units)
        return;
#if INPUT_HALF
    const Vector projected = readHalves(0, (const half*)&inputs.projected);
#else
    const Vector projected = inputs.projected;
#endif
    float units[VECTOR];
    writeFloats(projected + sums, 0, units);
    UNROLL
    for (int i = 0; i < VECTOR; ++i)
        units[i] = squashed(ACTIVATION, units[i]);
    const Vector hidden = readFloats(0, units);
    const Unit first = {sample, direction, column};
    storeVector(arena, stateBefore(layer, ownStep() + 1) + placeInState(layer, first), INPUT_HALF, hidden);
    storeVector(arena, layer.hidden.offset + placeAtStep(layer, first, ownStep()), layer.hidden.isHalf, hidden);
}
#else
#define VECTOR_UNITS (VECTOR / UNIT_COLUMNS)

typedef struct {
    UnitInputs units[VECTOR_UNITS];
} OwnInputs;

INLINE OwnInputs ownInputsAt(SOURCE source, __global float* arena, RecurrenceArguments layer, int sample, int direction,
                             int column, bool isOwn) {
    OwnInputs inputs;
#if VECTOR == 4
    UNROLL
#endif
    for (int i = 0; i < VECTOR_UNITS; ++i) {
        const Unit unit = {sample, direction, min(column / UNIT_COLUMNS + i, layer.units - 1)};
        inputs.units[i] = inputsOfUnit(source, arena, layer, unit, isOwn && column / UNIT_COLUMNS + i < layer.units);
    }
    return inputs;
}

INLINE void finishOwnVector(SOURCE source, __global float* arena, RecurrenceArguments layer, int sample, int direction,
                            int column, Vector sums, Vector constants, OwnInputs inputs) {
    float recurrent[VECTOR];
    float own[VECTOR];
    writeFloats(sums, 0, recurrent);
    writeFloats(constants, 0, own);
#if VECTOR == 4
    UNROLL
#endif
    for (int i = 0; i < VECTOR_UNITS; ++i)
        if (column / UNIT_COLUMNS + i < layer.units)
            finishUnit(arena, layer, inputs.units[i], CELL == PLAIN_CELL ? (float4)recurrent[i] : vload4(i, recurrent),
                       CELL == PLAIN_CELL ? (float4)0 : vload4(i, own));
}
#endif

#endif
