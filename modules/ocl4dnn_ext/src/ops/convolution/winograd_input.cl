// Transforms one 6x6 patch of one vector of channels; see winograd.h.
// Tunables:
//   VECTOR  channels for each work-item
#include "ops/window/window.h"
#include "winograd.h"

INLINE void transform(Vector* values, int stride) {
    const float nearSquared = WINOGRAD_NEAR * WINOGRAD_NEAR;
    const float farSquared = WINOGRAD_FAR * WINOGRAD_FAR;
    Vector d[WINOGRAD_PATCH];
    UNROLL
    for (int i = 0; i < WINOGRAD_PATCH; ++i)
        d[i] = values[i * stride];
    const Vector nearEven = d[4] - farSquared * d[2];
    const Vector nearOdd = d[3] - farSquared * d[1];
    const Vector farEven = d[4] - nearSquared * d[2];
    const Vector farOdd = d[3] - nearSquared * d[1];
    values[0] = nearSquared * farSquared * d[0] - (nearSquared + farSquared) * d[2] + d[4];
    values[stride] = nearEven + WINOGRAD_NEAR * nearOdd;
    values[2 * stride] = nearEven - WINOGRAD_NEAR * nearOdd;
    values[3 * stride] = farEven + WINOGRAD_FAR * farOdd;
    values[4 * stride] = farEven - WINOGRAD_FAR * farOdd;
    values[5 * stride] = nearSquared * farSquared * d[1] - (nearSquared + farSquared) * d[3] + d[5];
}

KERNEL winograd_input(SOURCE source, __global float* arena, WindowLayout window, Blocks blocks) {
    const int index = get_global_id(0);
    if (index >= blocks.count)
        return;
    const Block block = blockAt(blocks, index, WINOGRAD_BLOCK, WINOGRAD_BLOCK);
    const int imageOffset = window.offset + block.image * window.imageStride + block.channel;

    Vector patch[WINOGRAD_POINTS];
    UNROLL
    for (int i = 0; i < WINOGRAD_POINTS; ++i)
        patch[i] = loadPadded(source, window, imageOffset, block.y - window.paddingY + i / WINOGRAD_PATCH,
                              block.x - window.paddingX + i % WINOGRAD_PATCH, INPUT_HALF);
    UNROLL
    for (int y = 0; y < WINOGRAD_PATCH; ++y)
        transform(patch + y * WINOGRAD_PATCH, 1);
    UNROLL
    for (int x = 0; x < WINOGRAD_PATCH; ++x)
        transform(patch + x, WINOGRAD_PATCH);

    const int channels = blocks.vectors.value * VECTOR;
    const int first = blocks.scratchOffset + quotient(index, blocks.vectors) * WINOGRAD_POINTS * channels;
    UNROLL
    for (int i = 0; i < WINOGRAD_POINTS; ++i)
        storeVector(arena, first + i * channels + block.channel, false, patch[i]);
}
