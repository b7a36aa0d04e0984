#ifndef OCL4DNN_PRODUCT_ARGUMENTS_H
#define OCL4DNN_PRODUCT_ARGUMENTS_H

#include "ops/elementwise/expression_arguments.h"
#include "ops/window/window_arguments.h"

// In one launch.
enum { MOST_PROBLEMS = 12 };

// An image whose pixels are evenly spaced and whose channels are adjacent.
typedef struct { // NOLINT(modernize-use-using)
    int offset, imageStride, pixelStride;
} PixelLayout;

typedef struct { // NOLINT(modernize-use-using)
    float slope, low, high;
} RectifierArguments;

// What happens to a product's sums. Columns from firstColumns on go to `second`.
typedef struct { // NOLINT(modernize-use-using)
    PixelLayout first, second;
    int firstColumns;
    int biasOffset;
    float scale;
    ExpressionArguments expression; // its side inputs' axes are the column, the pixel and the image
    RectifierArguments beforePooling;
} Epilogue;

// Weights that lie in the arena. Each run of matrixRows rows has a matrix of its own, and `lines` runs make an image.
typedef struct { // NOLINT(modernize-use-using)
    int offset, imageStride, lineStride, columnStride, tapStride, channelStride;
    int matrixRows;
    Divisor rowTiles, lines;
} WeightLayout;

// One matrix product for each group.
typedef struct { // NOLINT(modernize-use-using)
    WindowLayout window;
    int rows;
    int channels, columns; // in one group
    int steps;             // of the kernel's choosing, along the sum
    int shareSteps;        // those that one work-group takes
    int weightOffset;
    int firstWorkGroup;
    Divisor innerRowTiles, columnTiles, groups, shares; // the order of the tiles, ahead of their other rows
    RectifierArguments filterActivation;
    int lastY, lastX; // the origin of the last window that is pooled
    Epilogue epilogue;
    WeightLayout computed;
#ifdef OWN_EPILOGUE
    OwnEpilogue own;
#endif
} Problem;

typedef struct { // NOLINT(modernize-use-using)
    int firstWorkGroups[MOST_PROBLEMS];
} ProblemStarts;

#endif
