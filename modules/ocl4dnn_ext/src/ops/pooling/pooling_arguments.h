#ifndef OCL4DNN_POOLING_ARGUMENTS_H
#define OCL4DNN_POOLING_ARGUMENTS_H

#include "ops/elementwise/expression_arguments.h"
#include "ops/window/window_arguments.h"

typedef struct { // NOLINT(modernize-use-using)
    WindowLayout window;
    Divisor vectors;
    int count;
    int countedTop, countedLeft, countedBottom, countedRight; // the area that an average divides by
    ElementArguments elements;
} PoolingArguments;

#endif
