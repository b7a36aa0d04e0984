// What the kernels on matrix units share. They take the input in quads of four words, SLOT_QUADS for each lane and
// step.
#ifndef OCL4DNN_PIXEL_LOADER_H
#define OCL4DNN_PIXEL_LOADER_H

#include "device/matrix_instruction.h"
#include "product.h"

#if INPUT_HALF
#define QUAD_CHANNELS 8
#else
#define QUAD_CHANNELS 4
#endif
#define STEP_QUADS (SLOTS * SLOT_QUADS)
#define STEP_CHANNELS (STEP_QUADS * QUAD_CHANNELS)

#if FUSED_DEPTHWISE || GATHERED
#define HAS_ONE_TAP true
#else
#define HAS_ONE_TAP false
#endif

// Walks one slice's run of steps, by additions alone. Past the run's end, pixels are zero.
typedef struct {
    Place tap; // with the lane's channel in its offset
    int channel;
    int step, endStep;
} Cursor;

INLINE int turnsOf(Problem problem) {
    return DIVIDE_ROUNDING_UP((uint)problem.shareSteps, DEPTH_SPLIT);
}

INLINE Cursor firstCursor(Problem problem, Tile tile, int slice, int quad) {
    const int number = tile.firstStep + slice * turnsOf(problem);
    const Step step = stepNumber(problem, number, STEP_CHANNELS);
    Cursor cursor = {step.tap, step.channel + quad * QUAD_CHANNELS, number,
                     min(number + turnsOf(problem), problem.steps)};
    cursor.tap.offset += cursor.channel;
    return cursor;
}

INLINE void advance(Cursor* cursor, WindowLayout window) {
    const Place last = tapAt(window, window.height - 1, window.width.value - 1);
    const bool endsLine = HAS_ONE_TAP || cursor->tap.x == last.x;
    const bool endsWindow = HAS_ONE_TAP || (endsLine & (cursor->tap.y == last.y));
    const int toNextLine = window.dilationY * window.yStride - last.x * window.xStride;
    const int withinWindow = endsLine ? toNextLine : window.dilationX * window.xStride;
    cursor->tap.offset += endsWindow ? STEP_CHANNELS - last.offset : withinWindow;
    cursor->tap.x = endsLine ? 0 : cursor->tap.x + window.dilationX;
    cursor->tap.y = endsWindow ? 0 : cursor->tap.y + (endsLine ? window.dilationY : 0);
    cursor->channel += endsWindow ? STEP_CHANNELS : 0;
    ++cursor->step;
}

INLINE Cursor furtherBy(Cursor cursor, int quads) {
    cursor.channel += quads * QUAD_CHANNELS;
    cursor.tap.offset += quads * QUAD_CHANNELS;
    return cursor;
}

INLINE bool hasChannels(Problem problem, Cursor cursor) {
    return (cursor.channel < problem.channels) & (cursor.step < cursor.endStep);
}

INLINE bool pixelIsValid(Problem problem, Place origin, Cursor cursor) {
    return tapIsInside(problem.window, origin, cursor.tap) & hasChannels(problem, cursor);
}

// Only to be read if the pixel is valid.
INLINE const __global uint4* pixelQuad(SOURCE source, Place origin, Cursor cursor) {
    const uint offset = origin.offset + cursor.tap.offset;
    return INPUT_HALF ? (const __global uint4*)((const __global ushort*)source + offset)
                      : (const __global uint4*)(source + offset);
}

INLINE uint4 loadPixelQuad(SOURCE source, Problem problem, Place origin, Cursor cursor) {
#if GATHERED
    return as_uint4(gatheredQuad(source, problem, origin, cursor.channel));
#else
    uint4 quad = 0;
    if (pixelIsValid(problem, origin, cursor))
        quad = *pixelQuad(source, origin, cursor);
    return quad;
#endif
}

// The first quad of one of the tile's blocks of 32 columns. Blocks past the end repeat the last one.
INLINE int blockStart(Problem problem, Tile tile, int block, int blockQuads) {
    const int blocks = DIVIDE_ROUNDING_UP(problem.columns, 32);
    const int inGroup = min((tile.column - tile.group * problem.columns) / 32 + block, blocks - 1);
    return problem.weightOffset / 4 + (tile.group * blocks + inGroup) * problem.steps * blockQuads;
}

#endif
