#ifndef OCL4DNN_LINE_ARGUMENTS_H
#define OCL4DNN_LINE_ARGUMENTS_H

#include "ops/elementwise/expression_arguments.h"

// Elements that a work-item sums before it adds them to its total.
enum { SUMMED_RUN = 256 };

// A dense input as [outer][length][stride], with a line along the middle axis for each of the other places.
typedef struct { // NOLINT(modernize-use-using)
    int inputOffset;
    int lines, length;
    Divisor stride;
    ElementArguments elements;
} LineArguments;

#endif
