// The simplest convolution: one work-item for each output. It is the last resort before the CPU.
//   weights  [column][tap][channel]
#define FILTER_VECTOR 1
#include "prefilter.h"

KERNEL convolution_reference(CONVOLUTION_ARGUMENTS) {
    const Problem problem = OWN_PROBLEM;
    const Sampler sampler = problem.sampler;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem) * GROUP_SIZE + get_local_id(0), 1, 1);
    const Place origin = rowOrigin(problem, tile, 0);
    const __global float* column = weights + problem.weightOffset + tile.panel * sampler.taps.value * problem.channels;

    float sum = 0;
#if PREFILTER
    for (int channel = 0; channel < problem.channels; ++channel)
        sum += filtered(source, weights, problem, origin, channel) * column[channel];
#else
    for (int number = 0; number < sampler.taps.value; ++number) {
        const Place tap = tapNumber(sampler, number);
        if (tapIsInside(sampler, origin, tap))
            for (int channel = 0; channel < problem.channels; ++channel)
                sum += loadScalar(source, origin.offset + tap.offset + channel * sampler.channelStride, INPUT_HALF) *
                       column[number * problem.channels + channel];
    }
#endif
    finishInTile(source, arena, weights, problem, tile, 0, 0, sum, biasInTile(weights, problem, tile, 0));
}
