// Undoes a maximum pooling. Each output element searches the windows that cover it, so no two work-items race.
// All three tensors are dense [batch][y][x][channel].
// Defines:
//   INPUT_HALF, OUTPUT_HALF  which tensors hold halves
#include "device/common.h"
#include "unpool_arguments.h"

// The first and the last window that cover a position.
INLINE int2 windowsOver(UnpoolAxis axis, int position) {
    const int padded = position + axis.padding;
    return (int2)(quotient(max(padded - axis.size + axis.stride.value, 0), axis.stride),
                  min(quotient(padded, axis.stride), axis.windows - 1));
}

KERNEL unpool(SOURCE source, __global float* arena, UnpoolArguments arguments) {
    int image = get_global_id(0);
    if (image >= arguments.count)
        return;
    const int channel = peel(&image, arguments.channels);
    const int pixel = peel(&image, arguments.outputPixels);
    int pooledY = pixel;
    const int2 across = windowsOver(arguments.x, peel(&pooledY, arguments.pooledWidth));
    const int2 down = windowsOver(arguments.y, pooledY);

    float value = 0;
    for (int y = down.s0; y <= down.s1; ++y) {
        for (int x = across.s0; x <= across.s1; ++x) {
            const int element =
                ((image * arguments.y.windows + y) * arguments.x.windows + x) * arguments.channels.value + channel;
            if (as_int(source[arguments.indexOffset + element]) == pixel)
                value = loadScalar(source, arguments.valueOffset + element, INPUT_HALF);
        }
    }
    storeScalar(arena, arguments.outputOffset + get_global_id(0), OUTPUT_HALF, value);
}
