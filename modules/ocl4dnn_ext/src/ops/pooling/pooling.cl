// Pooling. A work-item reduces one window, or a share of it, for one vector of channels.
// Tunables:
//   VECTOR        channels for each work-item
//   WINDOW_SPLIT  work-items that share a window; for global pooling
// Defines:
//   POOLING       0 takes the maximum, 1 its index (with scalars and no split), 2 the sum and 3 the average
#include "device/long_sum.h"
#include "ops/elementwise/elements.h"
#include "ops/window/window.h"
#include "pooling_arguments.h"

#define TAKES_MAXIMUM (POOLING <= 1)
#define GROUP_OUTPUTS (GROUP_SIZE / WINDOW_SPLIT)

INLINE Vector reduced(Vector a, Vector b) {
    return TAKES_MAXIMUM ? (b > a ? b : a) : a + b;
}

INLINE int areaWithin(WindowLayout window, Place origin, int top, int left, int bottom, int right) {
    return max(min(origin.y + window.height, bottom) - max(origin.y, top), 0) *
           max(min(origin.x + window.width.value, right) - max(origin.x, left), 0);
}

KERNEL pooling(SOURCE source, __global float* arena, PoolingArguments arguments) {
    const WindowLayout window = arguments.window;
    const int part = get_local_id(0) / GROUP_OUTPUTS;
    const int index = get_group_id(0) * GROUP_OUTPUTS + get_local_id(0) % GROUP_OUTPUTS;
    int row = min(index, arguments.count - 1);
    const int channel = peel(&row, arguments.vectors) * VECTOR;
    const Place origin = windowOrigin(window, row);
    AWAIT_INPUTS;

    const Vector neutral = TAKES_MAXIMUM ? -INFINITY : 0;
    Vector result = neutral;
    Vector excess = 0;
    int indexOfMaximum = -1;
#if FIXED_WIDTH
    UNROLL
    for (int number = 0; number < FIXED_HEIGHT * FIXED_WIDTH; ++number) {
        const Place tap = tapAt(window, number / FIXED_WIDTH, number % FIXED_WIDTH);
#else
#pragma unroll 4
    for (int number = part; number < window.taps.value; number += WINDOW_SPLIT) {
        const Place tap = tapNumber(window, number);
#endif
        const bool inside = tapIsInside(window, origin, tap);
        const Vector loaded =
            loadVector(source, (inside ? origin.offset + tap.offset : window.offset) + channel, INPUT_HALF);
        const Vector value = inside ? loaded : neutral;
        // A window with nothing above minus infinity gives its first position.
        if (POOLING == 1 && (anyOf(value > result) || (inside && indexOfMaximum < 0)))
            indexOfMaximum = (origin.y + tap.y) * window.inputWidth + origin.x + tap.x;
        result = TAKES_MAXIMUM ? reduced(result, value) : addedTo(result, value, &excess);
    }

#if WINDOW_SPLIT > 1
    __local Vector parts[GROUP_SIZE];
    parts[get_local_id(0)] = result;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int other = 1; other < WINDOW_SPLIT && part == 0; ++other)
        result = reduced(result, parts[get_local_id(0) + other * GROUP_OUTPUTS]);
#endif

    if (POOLING == 3)
        result /= (float)areaWithin(window, origin, arguments.countedTop, arguments.countedLeft,
                                    arguments.countedBottom, arguments.countedRight);
    if (areaWithin(window, origin, 0, 0, window.inputHeight, window.inputWidth) == 0)
        result = 0;
    if (POOLING == 1)
        result = (float)indexOfMaximum;
    if (part == 0 && index < arguments.count)
        finishElements(source, arena, arguments.elements, index, result);
}
