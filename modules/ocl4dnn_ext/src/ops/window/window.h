// Where a sliding window reads.
// Defines:
//   FIXED_HEIGHT, FIXED_WIDTH  the window's size, if loops over it are to unroll
#ifndef OCL4DNN_WINDOW_H
#define OCL4DNN_WINDOW_H

#include "device/common.h"
#include "window_arguments.h"

#if FIXED_WIDTH
#define WINDOW_HEIGHT(window) FIXED_HEIGHT
#define WINDOW_WIDTH(window) FIXED_WIDTH
#define UNROLL_WINDOW UNROLL
#else
#define WINDOW_HEIGHT(window) (window).height
#define WINDOW_WIDTH(window) (window).width.value
#define UNROLL_WINDOW
#endif

// A position in the input and its offset, or a displacement of both.
typedef struct {
    int y, x, offset;
} Place;

// The top left of the window for one output pixel, counted through the batch. It may lie in the padding.
INLINE Place windowOrigin(WindowLayout window, int row) {
    int pixel = peel(&row, window.outputPixels);
    Place place;
    place.x = peel(&pixel, window.outputWidth) * window.strideX - window.paddingX;
    place.y = pixel * window.strideY - window.paddingY;
    place.offset = window.offset + row * window.imageStride + place.y * window.yStride + place.x * window.xStride;
    return place;
}

INLINE Place tapAt(WindowLayout window, int y, int x) {
    Place tap;
    tap.y = y * window.dilationY;
    tap.x = x * window.dilationX;
    tap.offset = tap.y * window.yStride + tap.x * window.xStride;
    return tap;
}

INLINE Place tapNumber(WindowLayout window, int number) {
    const int x = peel(&number, window.width);
    return tapAt(window, number, x);
}

INLINE bool isInside(WindowLayout window, int y, int x) {
    return ((uint)y < (uint)window.inputHeight) & ((uint)x < (uint)window.inputWidth);
}

INLINE bool tapIsInside(WindowLayout window, Place origin, Place tap) {
    return isInside(window, origin.y + tap.y, origin.x + tap.x);
}

// A block of output pixels, and a vector of its channels.
typedef struct {
    int image, y, x, channel;
} Block;

INLINE Block blockAt(Blocks blocks, int index, int height, int width) {
    Block block;
    block.channel = peel(&index, blocks.vectors) * VECTOR;
    block.x = peel(&index, blocks.across) * width;
    block.y = peel(&index, blocks.down) * height;
    block.image = index;
    return block;
}

// Zero in the padding. It loads regardless, from a safe place: branches would make a thread's loads wait in turn.
INLINE Vector loadPadded(SOURCE source, WindowLayout window, int imageOffset, int y, int x, bool isHalf) {
    const bool inside = isInside(window, y, x);
    const Vector value =
        loadVector(source, imageOffset + (inside ? y * window.yStride + x * window.xStride : 0), isHalf);
    return inside ? value : (Vector)0;
}

#endif
