// Takes the place of the core's epilogue in the product of a step, whose rows are samples and whose groups are
// directions. The gates' constants travel as its biases.
#ifndef OCL4DNN_CELL_EPILOGUE_H
#define OCL4DNN_CELL_EPILOGUE_H

#include "cell_step.h"

typedef RecurrenceArguments OwnEpilogue;

INLINE int inputShiftOf(RecurrenceArguments layer) {
    return stateBefore(layer, ownStep()) - layer.stateOffset;
}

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
