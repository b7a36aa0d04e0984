#ifndef OCL4DNN_RESAMPLE_ARGUMENTS_H
#define OCL4DNN_RESAMPLE_ARGUMENTS_H

#include "ops/elementwise/expression_arguments.h"

typedef struct { // NOLINT(modernize-use-using)
    int first, second;
    float weight;
} ResampleTap;

typedef struct { // NOLINT(modernize-use-using)
    int inputOffset, inputLength;
    Divisor vectors, outputLength;
    int count;
    float fill;
    ElementArguments elements;
} ResampleArguments;

#endif
