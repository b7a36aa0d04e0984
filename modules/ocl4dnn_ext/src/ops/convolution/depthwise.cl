// Depthwise convolution. A work-item computes a block of pixels for one vector of channels, and loads each input
// that the block needs once.
//   weights  [tap][channel], then the biases
// Tunables:
//   BLOCK_HEIGHT, BLOCK_WIDTH  pixels for each work-item
//   VECTOR                     channels for each work-item
//   LANES                      if set, a subgroup takes that many channels of one block, by block reads
// Defines:
//   FIXED_HEIGHT, FIXED_WIDTH, STRIDE_Y, STRIDE_X, DILATION_Y, DILATION_X
#include "ops/product/product_epilogue.h"
#include "ops/window/window.h"

#define TAPS (FIXED_HEIGHT * FIXED_WIDTH)
#define PATCH_HEIGHT ((BLOCK_HEIGHT - 1) * STRIDE_Y + (FIXED_HEIGHT - 1) * DILATION_Y + 1)
#define PATCH_WIDTH ((BLOCK_WIDTH - 1) * STRIDE_X + (FIXED_WIDTH - 1) * DILATION_X + 1)

#if LANES
#include "device/subgroup.h"
#define DEPTHWISE_KERNEL SUBGROUP_KERNEL

INLINE float loadWeights(SOURCE weights, int offset) {
    return subgroupBlockRead(weights + offset - laneNumber());
}

INLINE float loadInputs(SOURCE source, WindowLayout window, int imageOffset, int y, int x) {
    if (INPUT_HALF)
        return loadPadded(source, window, imageOffset, y, x, true);
    const bool inside = isInside(window, y, x);
    const int pixel = inside ? y * window.yStride + x * window.xStride : 0;
    const float value = subgroupBlockRead(source + imageOffset + pixel - laneNumber());
    return inside ? value : 0;
}
#else
#define DEPTHWISE_KERNEL KERNEL
#define loadWeights(weights, offset) loadVector(weights, offset, false)
#define loadInputs(source, window, imageOffset, y, x) loadPadded(source, window, imageOffset, y, x, INPUT_HALF)
#endif

DEPTHWISE_KERNEL depthwise(SOURCE source, __global float* arena, SOURCE weights, WindowLayout window, Epilogue epilogue,
                           Blocks blocks) {
    const Block block = blockAt(blocks, get_global_id(0), BLOCK_HEIGHT, BLOCK_WIDTH);
    const int channels = blocks.vectors.value * VECTOR;
    const int imageOffset = window.offset + block.image * window.imageStride + block.channel * window.channelStride;
    const int top = block.y * STRIDE_Y - window.paddingY;
    const int left = block.x * STRIDE_X - window.paddingX;

    const Vector bias = biasAt(weights, epilogue, block.channel, channels);
#if AWAITS_IN_STAGES && TAPS * VECTOR <= 36
    // A chain's stage has time to spare until its inputs are ready, and registers for this many.
    Vector filter[TAPS];
    UNROLL
    for (int tap = 0; tap < TAPS; ++tap)
        filter[tap] = loadWeights(weights, tap * channels + block.channel);
#define WEIGHT(tap) filter[tap]
#else
#define WEIGHT(tap) loadWeights(weights, (tap)*channels + block.channel)
#endif
    AWAIT_INPUTS;
#if !LANES
    if (get_global_id(0) >= blocks.count)
        return;
#endif
    Vector sums[BLOCK_HEIGHT][BLOCK_WIDTH];
    UNROLL
    for (int i = 0; i < BLOCK_HEIGHT * BLOCK_WIDTH; ++i)
        sums[i / BLOCK_WIDTH][i % BLOCK_WIDTH] = 0;

    UNROLL
    for (int y = 0; y < PATCH_HEIGHT; ++y) {
        Vector line[PATCH_WIDTH];
        UNROLL
        for (int x = 0; x < PATCH_WIDTH; ++x)
            line[x] = loadInputs(source, window, imageOffset, top + y, left + x);
        UNROLL
        for (int row = 0; row < BLOCK_HEIGHT; ++row) {
            const int reach = y - row * STRIDE_Y;
            if (reach < 0 || reach % DILATION_Y != 0 || reach / DILATION_Y >= FIXED_HEIGHT)
                continue;
            UNROLL
            for (int tapX = 0; tapX < FIXED_WIDTH; ++tapX) {
                const Vector weight = WEIGHT(reach / DILATION_Y * FIXED_WIDTH + tapX);
                UNROLL
                for (int x = 0; x < BLOCK_WIDTH; ++x)
                    sums[row][x] = line[x * STRIDE_X + tapX * DILATION_X] * weight + sums[row][x];
            }
        }
    }

    UNROLL
    for (int i = 0; i < BLOCK_HEIGHT * BLOCK_WIDTH; ++i) {
        const int y = block.y + i / BLOCK_WIDTH;
        const int x = block.x + i % BLOCK_WIDTH;
        if (y < blocks.outputHeight && x < window.outputWidth.value)
            finishVector(source, arena, epilogue, block.image, y * window.outputWidth.value + x, block.channel,
                         channels, sums[i / BLOCK_WIDTH][i % BLOCK_WIDTH], bias);
    }
}
