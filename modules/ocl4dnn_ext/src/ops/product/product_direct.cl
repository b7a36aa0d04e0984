// Products in registers alone: each work-item multiplies single inputs by vectors of weights. This suits CPUs,
// which have no local memory to gain from, and first layers, whose sums are too short to stage.
//   weights  zeros for one pixel, then [column tile][tap][channel][VECTORS * VECTOR]
// Tunables:
//   ROWS, VECTORS   pixels, and vectors of columns, for each work-item
//   VECTOR          columns in a vector
// Defines:
//   WIDE_PANELS     all of a group's column tiles form one, so that a GPU's lanes read neighbouring weights
//   FIXED_CHANNELS  the number of channels, when there are so few that they unroll. They may then lie in planes
#include "product.h"

#if FIXED_CHANNELS
typedef struct {
    int offset;
    int inside; // Mesa 22.3 miscompiles an array of structs that hold a bool
} Pixel;

INLINE Pixel pixelAt(SOURCE source, SOURCE zeros, WindowLayout window, Place origin, Place tap) {
    const Pixel pixel = {origin.offset + tap.offset, tapIsInside(window, origin, tap)};
    return pixel;
}

INLINE float channelOf(SOURCE source, WindowLayout window, Pixel pixel, int channel) {
    float value = 0;
    if (pixel.inside)
        value = loadScalar(source, pixel.offset + channel * window.channelStride, INPUT_HALF);
    return value;
}
#else
// Padding reads the zeros, which keeps the inner loop free of conditions.
typedef const __global float* Pixel;

INLINE Pixel pixelAt(SOURCE source, SOURCE zeros, WindowLayout window, Place origin, Place tap) {
    const long byte = (long)(origin.offset + tap.offset) * (INPUT_HALF ? 2 : 4);
    return tapIsInside(window, origin, tap) ? (Pixel)((const __global uchar*)source + byte) : zeros;
}

INLINE float channelOf(SOURCE source, WindowLayout window, Pixel pixel, int channel) {
    return loadScalar(pixel, channel, INPUT_HALF);
}
#endif

KERNEL product_direct(PRODUCT_ARGUMENTS) {
    const Problem problem = OWN_PROBLEM;
    const WindowLayout window = problem.window;
    const Tile tile = tileNumber(problem, ownWorkGroup(problem) * GROUP_SIZE + get_local_id(0), ROWS, VECTORS * VECTOR);
    if (tile.row >= problem.rows)
        return;

    Vector biases[VECTORS];
    UNROLL
    for (int v = 0; v < VECTORS; ++v)
        biases[v] = biasInTile(weights, problem, tile, v * VECTOR);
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
    const int tilesInPanel = WIDE_PANELS ? problem.columnTiles.value : 1;
    const int firstTile = WIDE_PANELS ? tile.group * tilesInPanel : tile.panel;
    const __global Vector* panel = (const __global Vector*)(weights + problem.weightOffset) +
                                   (firstTile * window.taps.value * channels + tile.panel - firstTile) * VECTORS;
    for (int y = 0; y < WINDOW_HEIGHT(window); ++y) {
        UNROLL_WINDOW
        for (int x = 0; x < WINDOW_WIDTH(window); ++x) {
            const Place tap = tapAt(window, y, x);
            Pixel pixels[ROWS];
            UNROLL
            for (int row = 0; row < ROWS; ++row)
                pixels[row] = pixelAt(source, weights, window, origins[row], tap);
#if FIXED_CHANNELS
            UNROLL
#endif
            for (int channel = 0; channel < channels; ++channel, panel += tilesInPanel * VECTORS) {
#if COMPUTED_WEIGHTS
                Vector columns[VECTORS];
                UNROLL
                for (int v = 0; v < VECTORS; ++v)
                    columns[v] =
                        computedColumns(source, problem, tile, v * VECTOR, y * window.width.value + x, channel);
#else
                const __global Vector* columns = panel;
#endif
                UNROLL
                for (int row = 0; row < ROWS; ++row) {
                    const float input = channelOf(source, window, pixels[row], channel);
                    UNROLL
                    for (int v = 0; v < VECTORS; ++v)
                        sums[row][v] = input * columns[v] + sums[row][v];
                }
            }
        }
    }

    UNROLL
    for (int row = 0; row < ROWS; ++row) {
        UNROLL
        for (int v = 0; v < VECTORS; ++v)
            finishInTile(source, arena, problem, tile, row, v * VECTOR, sums[row][v], biases[v]);
    }
}
