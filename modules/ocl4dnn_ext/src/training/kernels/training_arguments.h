#ifndef OCL4DNN_TRAINING_ARGUMENTS_H
#define OCL4DNN_TRAINING_ARGUMENTS_H

#include "ops/elementwise/expression_arguments.h"
#include "ops/window/window_arguments.h"

typedef struct { // NOLINT(modernize-use-using)
    WindowLayout window;
    int gradientOffset, outputOffset;
    int rows, partRows;
    int depth, columns; // of the whole output
    int count;          // of work-items
    Divisor channels, vectors, groupVectors, depthBlocks;
} WeightGradientArguments;

typedef struct { // NOLINT(modernize-use-using)
    int size, padding, windows;
    Divisor stride, pixels;
} SpreadAxis;

typedef struct { // NOLINT(modernize-use-using)
    int valueOffset, indexOffset;
    int count; // of vectors
    Divisor vectors;
    SpreadAxis y, x;
    ElementArguments elements;
} SpreadArguments;

typedef struct { // NOLINT(modernize-use-using)
    int steps, samples;
    Divisor units;
    int isReversed;
    int gradientOffset, savedOffset, cellOffset, earlierCellOffset, outputOffset;
    int carryOffset; // [sample][unit] in scratch: the gradient of an LSTM's cell state
} BackwardArguments;

#endif
