// Noise that depends on nothing but its place and its seeds, so a step can be repeated to the bit.
// Defines: those of elements.h.
#include "ops/elementwise/elements.h"
#include "scramble.h"

KERNEL noise(SOURCE source, __global float* arena, ElementArguments elements, int seedOffset, uint salt, int count) {
    const int number = get_global_id(0);
    if (number < count)
        finishElements(source, arena, elements, number,
                       noiseAt(number, salt, as_uint(source[seedOffset]), as_uint(source[seedOffset + 1])));
}
