// Turns 36 products into one 4x4 block of one vector of columns, and finishes it; see winograd.h.
// Tunables:
//   VECTOR  columns for each work-item
#include "ops/product/product_epilogue.h"
#include "ops/window/window.h"
#include "winograd.h"

// Six values become four, in place.
INLINE void transform(Vector* values, int stride) {
    const float nearSquared = WINOGRAD_NEAR * WINOGRAD_NEAR;
    const float farSquared = WINOGRAD_FAR * WINOGRAD_FAR;
    const Vector nearEven = values[stride] + values[2 * stride];
    const Vector nearOdd = WINOGRAD_NEAR * (values[stride] - values[2 * stride]);
    const Vector farEven = values[3 * stride] + values[4 * stride];
    const Vector farOdd = WINOGRAD_FAR * (values[3 * stride] - values[4 * stride]);
    values[0] += nearEven + farEven;
    values[stride] = nearOdd + farOdd;
    values[2 * stride] = nearSquared * nearEven + farSquared * farEven;
    values[3 * stride] = nearSquared * nearOdd + farSquared * farOdd + values[5 * stride];
}

KERNEL winograd_output(SOURCE source, __global float* arena, SOURCE biases, Epilogue epilogue, Blocks blocks,
                       int outputWidth) {
    const int index = get_global_id(0);
    if (index >= blocks.count)
        return;
    const Block block = blockAt(blocks, index, WINOGRAD_BLOCK, WINOGRAD_BLOCK);
    const int columns = blocks.vectors.value * VECTOR;
    const int first = blocks.scratchOffset + quotient(index, blocks.vectors) * WINOGRAD_POINTS * columns;

    const Vector bias = biasAt(biases, epilogue, block.channel, columns);
    Vector patch[WINOGRAD_POINTS];
    UNROLL
    for (int i = 0; i < WINOGRAD_POINTS; ++i)
        patch[i] = loadVector(source, first + i * columns + block.channel, false);
    UNROLL
    for (int x = 0; x < WINOGRAD_PATCH; ++x)
        transform(patch + x, WINOGRAD_PATCH);
    UNROLL
    for (int y = 0; y < WINOGRAD_BLOCK; ++y)
        transform(patch + y * WINOGRAD_PATCH, 1);
    const int side = POOLED ? 2 : 1; // of the pixels that make an output
    UNROLL
    for (int i = 0; i < WINOGRAD_BLOCK * WINOGRAD_BLOCK / side / side; ++i) {
        const int y = i / (WINOGRAD_BLOCK / side) * side;
        const int x = i % (WINOGRAD_BLOCK / side) * side;
        Vector result = POOLED ? NOTHING_POOLED : patch[y * WINOGRAD_PATCH + x];
        UNROLL
        for (int corner = 0; corner < 4 && POOLED; ++corner)
            if (block.y + y + corner / 2 < blocks.outputHeight && block.x + x + corner % 2 < outputWidth)
                result = pooledWith(result, epilogue, patch[(y + corner / 2) * WINOGRAD_PATCH + x + corner % 2], bias);
        const int pixel =
            (uint)(block.y + y) / side * DIVIDE_ROUNDING_UP((uint)outputWidth, side) + (uint)(block.x + x) / side;
        if (block.y + y < blocks.outputHeight && block.x + x < outputWidth)
            finishVector(source, arena, epilogue, block.image, pixel, block.channel, columns, result, bias);
    }
}
