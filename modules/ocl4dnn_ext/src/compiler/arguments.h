// The kernels' argument blocks. The host includes this file too, so every member is four bytes wide.
// Offsets and strides count elements from the start of the arena.
#ifndef OCL4DNN_ARGUMENTS_H
#define OCL4DNN_ARGUMENTS_H

// NOLINTBEGIN(modernize-use-using, modernize-avoid-c-arrays)

enum { MOST_PROBLEMS = 12, ELEMENTWISE_AXES = 6, DETECTION_ROW = 7 };

// Divides by multiplying.
typedef struct {
    int value;
    unsigned int multiplier;
    int shift;
} Divisor;

typedef struct {
    float a, b, c;
} ActivationArguments;

// A window that slides over a strided image.
typedef struct {
    int offset, imageStride, yStride, xStride, channelStride;
    int inputHeight, inputWidth;
    int height;
    Divisor width, taps;
    int strideY, strideX, dilationY, dilationX, paddingY, paddingX;
    Divisor outputWidth, outputPixels;
} WindowLayout;

// An image whose pixels are evenly spaced and whose channels are adjacent.
typedef struct {
    int offset, imageStride, pixelStride;
} PixelLayout;

// What happens to a convolution's sums. Columns from firstColumns on go to `second`.
typedef struct {
    PixelLayout first, second, residual;
    int firstColumns;
    int biasOffset, slopeOffset;
    float scale;
    ActivationArguments activation;
} Epilogue;

// A place in the arena, counted in that tensor's kind of element.
typedef struct {
    int offset, isHalf;
} Address;

typedef struct {
    int steps, samples, directions, units;
    int isReversed;
    float cellLimit;
    int projectedOffset;
    Address initialHidden, initialMemory, hidden, cells;
    // The scratch of cell_step.h.
    int stateOffset, memoryOffset;
    Divisor paddedUnits;
} RecurrenceArguments;

// One convolution as a matrix product for each group: rows are output pixels, and columns are output channels.
typedef struct {
    WindowLayout window;
    Epilogue epilogue;
    int rows;
    int channels, columns; // in one group
    int steps;             // of the kernel's choosing, along the sum
    int weightOffset, filterOffset;
    ActivationArguments filterActivation;
    int firstWorkGroup;
    Divisor columnTiles, groups;
#ifdef RECURRENT
    RecurrenceArguments recurrence;
#endif
} Problem;

typedef struct {
    int firstWorkGroups[MOST_PROBLEMS];
} ProblemStarts;

// Blocks of output pixels, as depthwise convolutions and Winograd's transforms walk them.
typedef struct {
    Divisor vectors, across, down;
    int count; // of vectors in all blocks
    int outputHeight;
    int scratchOffset;
} Blocks;

typedef struct {
    WindowLayout window;
    PixelLayout output;
    Divisor vectors;
    int count;
    int countedTop, countedLeft, countedBottom, countedRight; // the area that an average divides by
} PoolingArguments;

// Axes run from the innermost outwards.
typedef struct {
    int offset;
    int strides[ELEMENTWISE_AXES];
} StridedLayout;

typedef struct {
    Divisor sizes[ELEMENTWISE_AXES];
    StridedLayout first, second, addend, output;
    int count;
    float firstScale, secondScale;
    ActivationArguments activation;
} ElementwiseArguments;

typedef struct {
    int first, second;
    float weight;
} ResampleTap;

typedef struct {
    int inputOffset, outputOffset, inputLength;
    Divisor vectors, outputLength;
    int count;
    float fill;
} ResampleArguments;

// A dense tensor as [outer][length][stride], reduced along the middle axis.
typedef struct {
    int inputOffset, outputOffset;
    int lines, length;
    Divisor stride;
    Divisor scales;
    float power, epsilon;
} LineArguments;

typedef struct {
    int boxOffset, scoreOffset, priorOffset, rowOffset;
    // Scratch, each [image][class][...]: all candidates, then the boxes, scores and number that survive suppression.
    int candidateOffset, keptBoxOffset, keptScoreOffset, keptCountOffset;
    int totalOffset; // scratch for the number of rows
    int images, priors, classes, backgroundClass;
    int candidatesPerClass, keptPerClass, rowsPerImage;
    int sharesBoxes, swapsXY, centerSize, usesVariances, clips;
    float scoreThreshold, overlapThreshold, edge, clipRight, clipBottom;
} DetectionArguments;

// NOLINTEND(modernize-use-using, modernize-avoid-c-arrays)

#endif
