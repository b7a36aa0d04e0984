// Resizes 8-bit frames into a network's planar input, with a mean and a scale. One work-item makes one pixel.
//
// The blend is in the fixed point of cv::resize, so that a network sees the grey levels that it would on the CPU.
// Defines:
//   GROUPS_PER_FRAME
#include "device/common.h"
#include "frames.h"

#define ONE 2048

typedef struct {
    int first, second, weight;
} Blend;

// Pixel centres line up. The position is found as an exact fraction, and then rounded to a float as cv::resize's is.
INLINE Blend blendAt(uint index, uint from, uint to) {
    const uint numerator = (2 * index + 1) * from + to;
    const uint next = numerator / (2 * to);
    const float position = (int)next - 1 + (float)(numerator - next * 2 * to) / (2 * to);
    const int first = floor(position);
    const Blend blend = {max(first, 0), min(first + 1, (int)from - 1), rint((position - first) * ONE)};
    return blend;
}

INLINE int blendedRow(const __global uchar* row, int channels, Blend x) {
    return (row[x.first * channels] * (ONE - x.weight) + row[x.second * channels] * x.weight) >> 4;
}

KERNEL preprocess(const __global uchar* restrict pixels, __global float* arena, PreprocessArguments arguments) {
    const uint image = (uint)get_group_id(0) / GROUPS_PER_FRAME;
    const uint pixel = (uint)get_global_id(0) - image * GROUPS_PER_FRAME * GROUP_SIZE;
    const uint plane = arguments.width.value * arguments.height;
    if (pixel >= plane)
        return;
    // Indexing the arguments would copy them all to private memory.
    FrameLayout frame = arguments.frames[0];
    UNROLL
    for (int other = 1; other < MOST_FRAMES; ++other)
        if (image == other)
            frame = arguments.frames[other];

    int row = pixel;
    const Blend x = blendAt(peel(&row, arguments.width), frame.width, arguments.width.value);
    const Blend y = blendAt(row, frame.height, arguments.height);
    const int pitch = frame.width * frame.channels;
    UNROLL
    for (int channel = 0; channel < 3; ++channel) {
        if (channel >= arguments.channels)
            break;
        const int stored = frame.channels == 1 ? 0 : arguments.swapsRedAndBlue ? 2 - channel : channel;
        const __global uchar* origin = pixels + frame.offset + stored;
        const int upper = blendedRow(origin + y.first * pitch, frame.channels, x);
        const int lower = blendedRow(origin + y.second * pitch, frame.channels, x);
        const int level = (((ONE - y.weight) * upper >> 16) + (y.weight * lower >> 16) + 2) >> 2;
        arena[arguments.outputOffset + (image * arguments.channels + channel) * plane + pixel] =
            (level - arguments.means[channel]) * arguments.scale;
    }
}
