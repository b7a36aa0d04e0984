// The gradient of a convolution's weights. A work-item sums one part of the output pixels for a block of weights:
//
//   sums[depth][column] += window(pixel)[depth] * gradient[pixel][column]       depth = tap * channels + channel
//
// Neighbours take neighbouring columns, so a subgroup reads whole lines of the gradient, and few of the image.
// Tunables:
//   VECTOR          columns for each work-item
//   CHANNEL_VECTOR  adjacent channels in a load: 1 or 4
//   LOADS           such loads for each work-item
#include "ops/window/window.h"
#include "training_arguments.h"

#define DEPTHS (LOADS * CHANNEL_VECTOR)

// Loads regardless, from a safe place, so that all of a pixel's loads are in flight at once.
INLINE void loadChannels(float* values, SOURCE source, WindowLayout window, Place origin, Place tap) {
    const bool inside = tapIsInside(window, origin, tap);
    SOURCE from = source + (inside ? origin.offset + tap.offset : window.offset);
#if CHANNEL_VECTOR == 4
    const float4 quad = *(const __global float4*)from;
    vstore4(inside ? quad : (float4)0, 0, values);
#else
    const float value = *from;
    *values = inside ? value : 0;
#endif
}

KERNEL weight_gradient(SOURCE source, __global float* arena, WeightGradientArguments layer) {
    int part = get_global_id(0);
    if (part >= layer.count)
        return;
    const int vector = peel(&part, layer.vectors);
    const int firstDepth = peel(&part, layer.depthBlocks) * DEPTHS;
    const int firstChannel = quotient(vector, layer.groupVectors) * layer.channels.value;

    // Depths past the end repeat the last ones, and are not stored.
    Place taps[LOADS];
    UNROLL
    for (int i = 0; i < LOADS; ++i) {
        int tap = min(firstDepth + i * CHANNEL_VECTOR, layer.depth - CHANNEL_VECTOR);
        const int channel = firstChannel + peel(&tap, layer.channels);
        taps[i] = tapNumber(layer.window, tap);
        taps[i].offset += channel * layer.window.channelStride;
    }
    Vector sums[DEPTHS];
    UNROLL
    for (int i = 0; i < DEPTHS; ++i)
        sums[i] = 0;

    const int endRow = min((part + 1) * layer.partRows, layer.rows);
#pragma unroll 2
    for (int row = part * layer.partRows; row < endRow; ++row) {
        const Place origin = windowOrigin(layer.window, row);
        const Vector gradient = loadVector(source, layer.gradientOffset + row * layer.columns + vector * VECTOR, false);
        float inputs[DEPTHS];
        UNROLL
        for (int i = 0; i < LOADS; ++i)
            loadChannels(inputs + i * CHANNEL_VECTOR, source, layer.window, origin, taps[i]);
        UNROLL
        for (int i = 0; i < DEPTHS; ++i)
            sums[i] = inputs[i] * gradient + sums[i];
    }

    const int start = layer.outputOffset + (part * layer.depth + firstDepth) * layer.columns + vector * VECTOR;
    UNROLL
    for (int i = 0; i < DEPTHS; ++i)
        if (firstDepth + i < layer.depth)
            storeVector(arena, start + i * layer.columns, false, sums[i]);
}
