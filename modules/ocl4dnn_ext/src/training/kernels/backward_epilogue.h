// Takes the place of the core's epilogue in the product of a step back. Its rows are samples, its columns are units,
// and it sums over the gates' gradients of the step before.
#ifndef OCL4DNN_BACKWARD_EPILOGUE_H
#define OCL4DNN_BACKWARD_EPILOGUE_H

#include "backward_cell.h"

typedef BackwardArguments OwnEpilogue;

INLINE int inputShiftOf(BackwardArguments layer) {
    return firstPlaceOfStep(layer, get_global_offset(0)) * GATES;
}

typedef int OwnInputs; // none come ahead
#define ownInputsAt(source, arena, layer, sample, group, column, isOwn) 0

INLINE void finishOwnVector(SOURCE source, __global float* arena, BackwardArguments layer, int sample, int group,
                            int column, Vector sums, Vector bias, OwnInputs inputs) {
    float fromLater[VECTOR];
    writeFloats(sums, 0, fromLater);
#if VECTOR == 4
    UNROLL
#endif
    for (int i = 0; i < VECTOR; ++i)
        if (column + i < layer.units.value)
            stepBack(source, arena, layer, get_global_offset(0) + 1, sample, column + i, fromLater[i]);
}

#endif
