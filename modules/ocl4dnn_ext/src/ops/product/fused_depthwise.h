// A depthwise convolution that a 1x1 one computes in place of loading its input. Each column tile repeats that work,
// but a launch and a round trip through memory are saved.
//   filter  [tap][channel], then a bias for each channel
// Defines:
//   FIXED_HEIGHT, FIXED_WIDTH  the depthwise window, which is the problem's
//   FILTER_CLIPS               its rectifier has bounds
//   FILTER_MAXIMUM             it is a maximum pooling instead, and there is no filter
//   FILTER_VECTOR              channels at a time: 1, 4 or 8
#ifndef OCL4DNN_FUSED_DEPTHWISE_H
#define OCL4DNN_FUSED_DEPTHWISE_H

#include "product.h"

#if FUSED_DEPTHWISE
#if FILTER_VECTOR == 1
typedef float Filtered;
#define readFilteredHalves vload_half
#else
typedef JOIN(float, FILTER_VECTOR) Filtered;
#define readFilteredHalves JOIN(vload_half, FILTER_VECTOR)
#endif

typedef JOIN(WORDS_OF_HALVES_, FILTER_VECTOR) FilteredHalves;

INLINE Filtered loadUnfiltered(SOURCE source, uint offset, bool inside) {
#if INPUT_HALF
    FilteredHalves bits = 0;
    if (inside)
        bits = *(const __global FilteredHalves*)((const __global ushort*)source + offset);
    return readFilteredHalves(0, (const half*)&bits);
#else
    Filtered value = 0;
    if (inside)
        value = *(const __global Filtered*)(source + offset);
    return value;
#endif
}

#if FILTER_MAXIMUM
// A tap in the padding repeats the window's nearest pixel. As in pooling.cl, a NaN is passed over.
INLINE Filtered filteredWithin(SOURCE source, SOURCE filters, Problem problem, Place origin, int channel) {
    const WindowLayout window = problem.window;
    Filtered largest = -INFINITY;
    UNROLL
    for (int down = 0; down < FIXED_HEIGHT; ++down) {
        UNROLL
        for (int across = 0; across < FIXED_WIDTH; ++across) {
            const int y = clamp(down, -origin.y, window.inputHeight - 1 - origin.y);
            const int x = clamp(across, -origin.x, window.inputWidth - 1 - origin.x);
            const int offset = origin.offset + y * window.yStride + x * window.xStride + channel;
            largest = fmax(largest, loadUnfiltered(source, offset, true));
        }
    }
    return largest;
}
#else
INLINE Filtered filteredWithin(SOURCE source, SOURCE filters, Problem problem, Place origin, int channel) {
    const __global Filtered* filter = (const __global Filtered*)(filters + channel);
    const uint pitch = (uint)problem.channels / FILTER_VECTOR;
    Filtered sum = filter[FIXED_HEIGHT * FIXED_WIDTH * pitch];
    UNROLL
    for (int y = 0; y < FIXED_HEIGHT; ++y) {
        UNROLL
        for (int x = 0; x < FIXED_WIDTH; ++x) {
            const Place tap = tapAt(problem.window, y, x);
            const bool inside = tapIsInside(problem.window, origin, tap);
            sum = loadUnfiltered(source, origin.offset + tap.offset + channel, inside) *
                      filter[(y * FIXED_WIDTH + x) * pitch] +
                  sum;
        }
    }
    const RectifierArguments rectifier = problem.filterActivation;
    sum = sum < 0 ? rectifier.slope * sum : sum;
    if (FILTER_CLIPS) {
        sum = sum < rectifier.low ? (Filtered)rectifier.low : sum;
        sum = sum > rectifier.high ? (Filtered)rectifier.high : sum;
    }
    return sum;
}
#endif

// Zero past the last channel.
INLINE Filtered filtered(SOURCE source, SOURCE filters, Problem problem, Place origin, int channel) {
    const Filtered value =
        filteredWithin(source, filters, problem, origin, min(channel, problem.channels - FILTER_VECTOR));
    return channel < problem.channels ? value : (Filtered)0;
}
#endif

#endif
