// The simplest product: one work-item for each output. It is the last resort before the CPU.
//   weights  [column][tap][channel]
#define CORNER_X_ROWS 1
#define CORNER_Y_ROWS 2
#define FILTER_VECTOR 1
#include "fused_depthwise.h"

INLINE float sumOfRow(SOURCE source, SOURCE weights, SOURCE filter, Problem problem, Tile tile, int row) {
    const WindowLayout window = problem.window;
    const Place origin = rowOrigin(problem, tile, row);
#if COMPUTED_WEIGHTS
#define WEIGHT(tap, channel) computedColumns(source, problem, tile, 0, tap, channel)
#else
    const __global float* column = weights + problem.weightOffset + tile.panel * window.taps.value * problem.channels;
#define WEIGHT(tap, channel) column[(tap)*problem.channels + (channel)]
#endif

    float sum = 0;
#if FUSED_DEPTHWISE
    for (int channel = 0; channel < problem.channels; ++channel)
        sum += filtered(source, filter, problem, origin, channel) * WEIGHT(0, channel);
#else
    for (int number = 0; number < window.taps.value; ++number) {
        const Place tap = tapNumber(window, number);
        if (tapIsInside(window, origin, tap))
            for (int channel = 0; channel < problem.channels; ++channel)
                sum += loadScalar(source, origin.offset + tap.offset + channel * window.channelStride, INPUT_HALF) *
                       WEIGHT(number, channel);
    }
#endif
    return sum;
}

KERNEL product_reference(PRODUCT_ARGUMENTS) {
    const Problem problem = OWN_PROBLEM;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem) * GROUP_SIZE + get_local_id(0), POOLED ? 4 : 1, 1);
    if (tile.row >= problem.rows)
        return;
    const float bias = biasInTile(weights, problem, tile, 0);
    float result = POOLED ? NOTHING_POOLED : sumOfRow(source, weights, FILTER, problem, tile, 0);
    for (int corner = 0; corner < 4 && POOLED; ++corner)
        result = pooledWith(result, problem.epilogue, sumOfRow(source, weights, FILTER, problem, tile, corner), bias);
    finishInTile(source, arena, problem, tile, 0, 0, result, bias);
}
