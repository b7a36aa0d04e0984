#ifndef OCL4DNN_UNPOOL_ARGUMENTS_H
#define OCL4DNN_UNPOOL_ARGUMENTS_H

#include "device/divisor.h"

typedef struct { // NOLINT(modernize-use-using)
    int size, padding, windows;
    Divisor stride;
} UnpoolAxis;

typedef struct { // NOLINT(modernize-use-using)
    int valueOffset, indexOffset, outputOffset;
    int count;
    Divisor channels, outputPixels, pooledWidth;
    UnpoolAxis y, x;
} UnpoolArguments;

#endif
