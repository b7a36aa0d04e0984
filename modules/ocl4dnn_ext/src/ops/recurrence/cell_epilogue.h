// Takes the place of the core's epilogue in the product of a step, whose rows are samples and whose groups are
// directions. The gates' constants travel as its biases.
#ifndef OCL4DNN_CELL_EPILOGUE_H
#define OCL4DNN_CELL_EPILOGUE_H

#include "cell_step.h"

typedef RecurrenceArguments OwnEpilogue;

INLINE int inputShiftOf(RecurrenceArguments layer) {
    return stateBefore(layer, ownStep()) - layer.stateOffset;
}

INLINE void finishOwnVector(SOURCE source, __global float* arena, RecurrenceArguments layer, int sample, int direction,
                            int column, Vector sums, Vector constants) {
    Unit unit = {sample, direction, (uint)column / UNIT_COLUMNS};
    float recurrent[VECTOR];
    float own[VECTOR];
    writeFloats(sums, 0, recurrent);
    writeFloats(constants, 0, own);
#if VECTOR == 4
    UNROLL
#endif
    for (int i = 0; i < VECTOR / UNIT_COLUMNS; ++i, ++unit.number)
        finishUnit(source, arena, layer, unit, CELL == PLAIN_CELL ? (float4)recurrent[i] : vload4(i, recurrent),
                   CELL == PLAIN_CELL ? (float4)0 : vload4(i, own));
}

#endif
