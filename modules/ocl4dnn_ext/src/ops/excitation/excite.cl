// The second launch of an excitation; image_parts.h has the tunables. Every work-group adds up the same few hidden
// values, which costs less than a launch would. It then finds the gates of its own slice, and finishes its pixels.
//   weights  [hidden][channel], the biases of the gates, and those of the hidden values
// Defines:
//   ACTIVATION, ACTIVATION_SAVES  as EXPRESSION and SAVED_VALUES, for the hidden values
//   and those of elements.h
#include "image_parts.h"
#include "ops/elementwise/elements.h"

INLINE float activated(ExciteArguments arguments, Vector result) {
    Vector saved[ACTIVATION_SAVES + 1];
    float values[VECTOR];
    writeFloats((ACTIVATION), 0, values);
    return values[0];
}

KERNEL excite(SOURCE source, __global float* arena, SOURCE weights, ExciteArguments layer) {
    __local float shares[GROUP_SIZE];
    __local float hidden[GROUP_SIZE];
    __local Vector board[GROUP_SIZE];
    const Part part = ownPart(layer.parts);
    const int channels = layer.parts.channels;
    const int width = layer.passWidth.value;
    const int sharers = quotient(GROUP_SIZE, layer.passWidth);
    int sharer = get_local_id(0);
    const int column = peel(&sharer, layer.passWidth);
    const int scratch = layer.scratchOffset + part.image * layer.squeezedParts * layer.hidden;

    Vector gates = part.row == 0 ? loadVector(weights, layer.hidden * channels + part.channel, false) : (Vector)0;
    AWAIT_INPUTS;
    for (int first = 0; first < layer.hidden; first += width) {
        const int own = min(first + column, layer.hidden - 1);
        float sum = sharer == 0 ? weights[(layer.hidden + 1) * channels + own] : 0;
#pragma unroll 8
        for (int other = sharer; other < layer.squeezedParts; other += sharers)
            sum += source[scratch + other * layer.hidden + own];
        shares[get_local_id(0)] = sum;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (sharer == 0) {
            for (int other = 1; other < sharers; ++other)
                sum += shares[other * width + column];
            hidden[column] = activated(layer, (Vector)sum);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
        for (int i = part.row; i < min(width, layer.hidden - first); i += GROUP_ROWS)
            gates += hidden[i] * loadVector(weights, (first + i) * channels + part.channel, false);
    }
    addRows(board, gates);
    gates = board[(uint)get_local_id(0) % SLICE_VECTORS];

    const int vectors = (uint)channels / VECTOR;
#pragma unroll 2
    for (int pixel = part.pixel; pixel < part.endPixel; pixel += GROUP_ROWS)
        finishElements(source, arena, layer.elements,
                       (part.image * layer.parts.pixels + pixel) * vectors + (uint)part.channel / VECTOR, gates);
}
