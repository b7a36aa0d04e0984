// Argument blocks of the kernels for rarer layers, by the rules of arguments.h, which must come first.
#ifndef OCL4DNN_LAYER_ARGUMENTS_H
#define OCL4DNN_LAYER_ARGUMENTS_H

// NOLINTBEGIN(modernize-use-using)

// A stride is zero along an axis that broadcasts.
typedef struct {
    int offset, outerStride, innerStride, rowStride, columnStride;
} MatrixLayout;

typedef struct {
    MatrixLayout left, right, output;
    int rows, columns, depth;
    Divisor columnTiles, rowTiles, inner;
} MatrixProductArguments;

typedef struct {
    int size, padding, windows;
    Divisor stride;
} UnpoolAxis;

typedef struct {
    int valueOffset, indexOffset, outputOffset;
    int count;
    Divisor channels, outputPixels, pooledWidth;
    UnpoolAxis y, x;
} UnpoolArguments;

enum { CELL_OBJECTNESS = 4, CELL_FIRST_SCORE = 5 };

typedef struct {
    int inputOffset, outputOffset;
    int count;
    Divisor cell, anchors, width, height;
    float centerScale, leastObjectness, scoreThreshold;
} RegionArguments;

typedef struct {
    int inputOffset, outputOffset;
    int boxes;
    Divisor classes;
    float overlapThreshold;
} RegionSuppressionArguments;

// NOLINTEND(modernize-use-using)

#endif
