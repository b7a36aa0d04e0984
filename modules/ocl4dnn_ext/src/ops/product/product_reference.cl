// The simplest convolution: one work-item for each output. It is the last resort before the CPU.
//   weights  [column][tap][channel]
#define FILTER_VECTOR 1
#include "fused_depthwise.h"

KERNEL product_reference(PRODUCT_ARGUMENTS) {
    const Problem problem = OWN_PROBLEM;
    const WindowLayout window = problem.window;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem) * GROUP_SIZE + get_local_id(0), 1, 1);
    const Place origin = rowOrigin(problem, tile, 0);
    const __global float* column = weights + problem.weightOffset + tile.panel * window.taps.value * problem.channels;

    float sum = 0;
#if FUSED_DEPTHWISE
    for (int channel = 0; channel < problem.channels; ++channel)
        sum += filtered(source, weights, problem, origin, channel) * column[channel];
#else
    for (int number = 0; number < window.taps.value; ++number) {
        const Place tap = tapNumber(window, number);
        if (tapIsInside(window, origin, tap))
            for (int channel = 0; channel < problem.channels; ++channel)
                sum += loadScalar(source, origin.offset + tap.offset + channel * window.channelStride, INPUT_HALF) *
                       column[number * problem.channels + channel];
    }
#endif
    finishInTile(source, arena, weights, problem, tile, 0, 0, sum, biasInTile(weights, problem, tile, 0));
}
