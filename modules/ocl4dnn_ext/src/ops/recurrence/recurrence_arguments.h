#ifndef OCL4DNN_RECURRENCE_ARGUMENTS_H
#define OCL4DNN_RECURRENCE_ARGUMENTS_H

#include "device/divisor.h"

// A place in the arena, counted in that tensor's kind of element.
typedef struct { // NOLINT(modernize-use-using)
    int offset, isHalf;
} Address;

typedef struct { // NOLINT(modernize-use-using)
    int steps, samples, directions, units;
    int isReversed;
    float cellLimit;
    int projectedOffset;
    Address initialHidden, initialMemory, hidden, cells;
    // The scratch of cell_step.h.
    int stateOffset, memoryOffset;
    Divisor paddedUnits;
} RecurrenceArguments;

#endif
