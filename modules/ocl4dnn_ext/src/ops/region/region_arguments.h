#ifndef OCL4DNN_REGION_ARGUMENTS_H
#define OCL4DNN_REGION_ARGUMENTS_H

#include "device/divisor.h"
#include "region_cell.h"

typedef struct { // NOLINT(modernize-use-using)
    int inputOffset, outputOffset;
    int count;
    Divisor cell, anchors, width, height;
    float centerScale, leastObjectness, scoreThreshold;
} RegionArguments;

typedef struct { // NOLINT(modernize-use-using)
    int inputOffset, outputOffset;
    int boxes;
    Divisor classes;
    float overlapThreshold;
} RegionSuppressionArguments;

#endif
