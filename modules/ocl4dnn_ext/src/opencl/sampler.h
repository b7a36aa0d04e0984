// Where a sliding window reads.
// Defines:
//   FIXED_HEIGHT, FIXED_WIDTH  the window's size, if loops over it are to unroll
#ifndef OCL4DNN_SAMPLER_H
#define OCL4DNN_SAMPLER_H

#include "common.h"

#if FIXED_WIDTH
#define WINDOW_HEIGHT(sampler) FIXED_HEIGHT
#define WINDOW_WIDTH(sampler) FIXED_WIDTH
#define UNROLL_WINDOW UNROLL
#else
#define WINDOW_HEIGHT(sampler) (sampler).height
#define WINDOW_WIDTH(sampler) (sampler).width.value
#define UNROLL_WINDOW
#endif

// A position in the input and its offset, or a displacement of both.
typedef struct {
    int y, x, offset;
} Place;

// The top left of the window for one output pixel, counted through the batch. It may lie in the padding.
INLINE Place windowOrigin(Sampler sampler, int row) {
    int pixel = peel(&row, sampler.outputPixels);
    Place place;
    place.x = peel(&pixel, sampler.outputWidth) * sampler.strideX - sampler.paddingX;
    place.y = pixel * sampler.strideY - sampler.paddingY;
    place.offset = sampler.offset + row * sampler.imageStride + place.y * sampler.yStride + place.x * sampler.xStride;
    return place;
}

INLINE Place tapAt(Sampler sampler, int y, int x) {
    Place tap;
    tap.y = y * sampler.dilationY;
    tap.x = x * sampler.dilationX;
    tap.offset = tap.y * sampler.yStride + tap.x * sampler.xStride;
    return tap;
}

INLINE Place tapNumber(Sampler sampler, int number) {
    const int x = peel(&number, sampler.width);
    return tapAt(sampler, number, x);
}

INLINE bool isInside(Sampler sampler, int y, int x) {
    return ((uint)y < (uint)sampler.inputHeight) & ((uint)x < (uint)sampler.inputWidth);
}

INLINE bool tapIsInside(Sampler sampler, Place origin, Place tap) {
    return isInside(sampler, origin.y + tap.y, origin.x + tap.x);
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
INLINE Vector loadPadded(SOURCE source, Sampler sampler, int imageOffset, int y, int x, bool isHalf) {
    const bool inside = isInside(sampler, y, x);
    const Vector value =
        loadVector(source, imageOffset + (inside ? y * sampler.yStride + x * sampler.xStride : 0), isHalf);
    return inside ? value : (Vector)0;
}

#endif
