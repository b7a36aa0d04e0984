#ifndef OCL4DNN_WINDOW_ARGUMENTS_H
#define OCL4DNN_WINDOW_ARGUMENTS_H

#include "device/divisor.h"

// A window that slides over a strided image.
typedef struct { // NOLINT(modernize-use-using)
    int offset, imageStride, yStride, xStride, channelStride;
    int inputHeight, inputWidth;
    int height;
    Divisor width, taps;
    int strideY, strideX, dilationY, dilationX, paddingY, paddingX;
    Divisor outputWidth, outputPixels;
} WindowLayout;

// Blocks of output pixels, as depthwise convolutions and Winograd's transforms walk them.
typedef struct { // NOLINT(modernize-use-using)
    Divisor vectors, across, down;
    int count; // of vectors in all blocks
    int outputHeight;
    int scratchOffset;
} Blocks;

#endif
