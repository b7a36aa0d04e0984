// A pooling's gradient. Each pixel searches the windows that cover it, so no two work-items add to one place.
// Tunables:
//   VECTOR  channels for each work-item
// Defines:
//   TO_MAXIMA  only the pixel that a window's index names gets its value
//   and those of elements.h
#include "ops/elementwise/elements.h"
#include "training_arguments.h"

INLINE int firstWindowOver(SpreadAxis axis, int position) {
    return quotient(max(position + axis.padding - axis.size + axis.stride.value, 0), axis.stride);
}

INLINE int lastWindowOver(SpreadAxis axis, int position) {
    return min(quotient(position + axis.padding, axis.stride), axis.windows - 1);
}

KERNEL window_spread(SOURCE source, __global float* arena, SpreadArguments layer) {
    int image = get_global_id(0);
    if (image >= layer.count)
        return;
    const int vector = peel(&image, layer.vectors);
    const int x = peel(&image, layer.x.pixels);
    const int y = peel(&image, layer.y.pixels);
    const Vector own = (float)(y * layer.x.pixels.value + x);
    Vector sum = 0;
    for (int down = firstWindowOver(layer.y, y); down <= lastWindowOver(layer.y, y); ++down) {
        for (int across = firstWindowOver(layer.x, x); across <= lastWindowOver(layer.x, x); ++across) {
            const int window = (image * layer.y.windows + down) * layer.x.windows + across;
            const int element = (window * layer.vectors.value + vector) * VECTOR;
            const Vector value = loadVector(source, layer.valueOffset + element, false);
#if TO_MAXIMA
            sum += loadVector(source, layer.indexOffset + element, false) == own ? value : (Vector)0;
#else
            sum += value;
#endif
        }
    }
    finishElements(source, arena, layer.elements, get_global_id(0), sum);
}
