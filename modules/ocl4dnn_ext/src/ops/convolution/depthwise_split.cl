// Depthwise convolution for large windows, over which depthwise.cl would unroll into more code than a small layer can
// fetch in time. Here WINDOW_SPLIT work-items share a line of pixels: each takes its own lines of the window, and then
// adds up and finishes one of the pixels.
//   weights  [tap][channel], then the biases
// Tunables:
//   BLOCK_WIDTH   pixels in a line, at most WINDOW_SPLIT
//   WINDOW_SPLIT
//   VECTOR        channels for each work-item
// Defines:
//   as for depthwise.cl
#include "ops/product/product_epilogue.h"
#include "ops/window/window.h"

#define PATCH_WIDTH ((BLOCK_WIDTH - 1) * STRIDE_X + (FIXED_WIDTH - 1) * DILATION_X + 1)
#define GROUP_BLOCKS (GROUP_SIZE / WINDOW_SPLIT)
#define BUSY_PARTS (FIXED_HEIGHT < WINDOW_SPLIT ? FIXED_HEIGHT : WINDOW_SPLIT)

KERNEL depthwise_split(SOURCE source, __global float* arena, SOURCE weights, WindowLayout window, Epilogue epilogue,
                       Blocks blocks) {
    __local Vector parts[BUSY_PARTS][BLOCK_WIDTH][GROUP_BLOCKS];
    const int part = (uint)get_local_id(0) / GROUP_BLOCKS;
    const int member = (uint)get_local_id(0) % GROUP_BLOCKS;
    const int index = get_group_id(0) * GROUP_BLOCKS + member;
    const Block block = blockAt(blocks, min(index, blocks.count - 1), 1, BLOCK_WIDTH);
    const int channels = blocks.vectors.value * VECTOR;
    const int imageOffset = window.offset + block.image * window.imageStride + block.channel * window.channelStride;
    const Vector bias = biasAt(weights, epilogue, block.channel, channels);
    AWAIT_INPUTS;

    Vector sums[BLOCK_WIDTH];
    UNROLL
    for (int x = 0; x < BLOCK_WIDTH; ++x)
        sums[x] = 0;
#pragma unroll 1
    for (int tapY = part; tapY < FIXED_HEIGHT; tapY += WINDOW_SPLIT) {
        const int y = block.y * STRIDE_Y - window.paddingY + tapY * DILATION_Y;
        Vector line[PATCH_WIDTH];
        UNROLL
        for (int x = 0; x < PATCH_WIDTH; ++x)
            line[x] = loadPadded(source, window, imageOffset, y, block.x * STRIDE_X - window.paddingX + x, INPUT_HALF);
        UNROLL
        for (int tapX = 0; tapX < FIXED_WIDTH; ++tapX) {
            const Vector weight = loadVector(weights, (tapY * FIXED_WIDTH + tapX) * channels + block.channel, false);
            UNROLL
            for (int x = 0; x < BLOCK_WIDTH; ++x)
                sums[x] = line[x * STRIDE_X + tapX * DILATION_X] * weight + sums[x];
        }
    }
    UNROLL
    for (int x = 0; x < BLOCK_WIDTH; ++x)
        if (part < BUSY_PARTS)
            parts[part][x][member] = sums[x];
    barrier(CLK_LOCAL_MEM_FENCE);

    if (part < BLOCK_WIDTH && index < blocks.count && block.x + part < window.outputWidth.value) {
        Vector sum = parts[0][part][member];
        UNROLL
        for (int other = 1; other < BUSY_PARTS; ++other)
            sum += parts[other][part][member];
        finishVector(source, arena, epilogue, block.image, block.y * window.outputWidth.value + block.x + part,
                     block.channel, channels, sum, bias);
    }
}
