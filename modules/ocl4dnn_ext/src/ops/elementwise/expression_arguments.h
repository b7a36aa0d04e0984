#ifndef OCL4DNN_EXPRESSION_ARGUMENTS_H
#define OCL4DNN_EXPRESSION_ARGUMENTS_H

#include "device/divisor.h"
#include "graph/expression_limits.h"

enum { MOST_AXES = 6 };

// How a vector's elements lie in a tensor: side by side and aligned, all in one place, or anywhere.
enum Access { ADJACENT, REPEATED, SCATTERED };

// Axes run from the innermost outwards. A stride is zero along an axis that broadcasts.
typedef struct { // NOLINT(modernize-use-using)
    int offset;
    int strides[MOST_AXES];
} StridedLayout;

typedef struct { // NOLINT(modernize-use-using)
    float constants[MOST_CONSTANTS];
    StridedLayout sides[MOST_SIDE_INPUTS];
} ExpressionArguments;

// An output's elements, numbered through its axes, and the epilogue that they pass on their way there.
typedef struct {              // NOLINT(modernize-use-using)
    Divisor sizes[MOST_AXES]; // the innermost counts vectors
    StridedLayout output;
    ExpressionArguments epilogue;
} ElementArguments;

#endif
