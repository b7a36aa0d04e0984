// Convolution in registers alone: each work-item multiplies single inputs by vectors of weights. This suits CPUs,
// which have no local memory to gain from, and first layers, whose sums are too short to stage.
//   weights  zeros for one pixel, then [column tile][tap][channel][VECTORS * VECTOR]
// Tunables:
//   ROWS, VECTORS   pixels, and vectors of columns, for each work-item
//   VECTOR          columns in a vector
// Defines:
//   FIXED_CHANNELS  the number of channels, when there are so few that they unroll. They may then lie in planes
#include "convolution.h"

KERNEL convolution_direct(CONVOLUTION_ARGUMENTS) {
    const Problem problem = OWN_PROBLEM;
    const Sampler sampler = problem.sampler;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem) * GROUP_SIZE + get_local_id(0), ROWS, VECTORS * VECTOR);
    if (tile.row >= problem.rows)
        return;

    Place origins[ROWS];
    Vector sums[ROWS][VECTORS];
    UNROLL
    for (int row = 0; row < ROWS; ++row) {
        origins[row] = rowOrigin(problem, tile, row);
        UNROLL
        for (int v = 0; v < VECTORS; ++v)
            sums[row][v] = 0;
    }

    const int channels = FIXED_CHANNELS ? FIXED_CHANNELS : problem.channels;
    const __global Vector* panel =
        (const __global Vector*)(weights + problem.weightOffset) + tile.panel * sampler.taps.value * channels * VECTORS;
    for (int y = 0; y < WINDOW_HEIGHT(sampler); ++y) {
        UNROLL_WINDOW
        for (int x = 0; x < WINDOW_WIDTH(sampler); ++x) {
            // Padding reads the zeros, which keeps the inner loop free of conditions.
            const Place tap = tapAt(sampler, y, x);
            const __global uchar* pixels[ROWS];
            int strides[ROWS];
            UNROLL
            for (int row = 0; row < ROWS; ++row) {
                const bool inside = tapIsInside(sampler, origins[row], tap);
                const long byte = (long)(origins[row].offset + tap.offset) * (INPUT_HALF ? 2 : 4);
                pixels[row] = inside ? (const __global uchar*)source + byte : (const __global uchar*)weights;
                strides[row] = FIXED_CHANNELS && inside ? sampler.channelStride : 1;
            }
#if FIXED_CHANNELS
            UNROLL
#endif
            for (int channel = 0; channel < channels; ++channel, panel += VECTORS) {
                UNROLL
                for (int row = 0; row < ROWS; ++row) {
                    const float input =
                        loadScalar((const __global float*)pixels[row], channel * strides[row], INPUT_HALF);
                    UNROLL
                    for (int v = 0; v < VECTORS; ++v)
                        sums[row][v] = input * panel[v] + sums[row][v];
                }
            }
        }
    }

    UNROLL
    for (int row = 0; row < ROWS; ++row) {
        UNROLL
        for (int v = 0; v < VECTORS; ++v)
            finishInTile(source, arena, weights, problem, tile, row, v * VECTOR, sums[row][v]);
    }
}
