// The first launch of an excitation; image_parts.h has the tunables. The mean and the first product are both sums, so
// each work-group can take its own part of the image through both, and waits for no other.
//   weights  [channel][hidden], with zeros up to a whole slice
// Defines:
//   INPUT_HALF
#include "device/long_sum.h"
#include "image_parts.h"

KERNEL squeeze(SOURCE source, __global float* arena, SOURCE weights, SqueezeArguments layer) {
    __local Vector board[GROUP_SIZE];
    const Part part = ownPart(layer.parts);
    const int start = layer.offset + part.image * layer.imageStride + part.channel;
    AWAIT_INPUTS;
    Vector sum = 0;
    Vector excess = 0;
#pragma unroll 4
    for (int pixel = part.pixel; pixel < part.endPixel; pixel += GROUP_ROWS)
        sum = addedTo(sum, loadVector(source, start + pixel * layer.pixelStride, INPUT_HALF), &excess);
    addRows(board, sum / (float)layer.parts.pixels);

    const __local float* means = (const __local float*)board;
    for (int column = get_local_id(0); column < layer.hidden; column += GROUP_SIZE) {
        float product = 0;
        UNROLL
        for (int i = 0; i < SLICE_CHANNELS; ++i)
            product += means[i] * weights[(part.firstChannel + i) * layer.hidden + column];
        arena[layer.scratchOffset + get_group_id(0) * layer.hidden + column] = product;
    }
}
