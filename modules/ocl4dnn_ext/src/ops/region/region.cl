// Decodes a YOLO head, one element for each work-item.
//   input, output  [image][y][x][anchor][cell]; a cell is x, y, width, height, objectness and the classes' scores
// Defines:
//   REGION  0 gives scores by the logistic function and 1 by softmax; with 2 the network has applied the function
#include "device/common.h"
#include "region_arguments.h"

INLINE float squashed(float x) {
    return REGION == 2 ? x : 1 / (1 + exp(-x));
}

INLINE float scoreIn(const __global float* cell, int position, RegionArguments arguments) {
    const float objectness = squashed(cell[CELL_OBJECTNESS]);
    // No probability exceeds one, which settles nearly every cell of a real image.
    if (objectness < arguments.leastObjectness || (REGION != 2 && objectness <= arguments.scoreThreshold))
        return 0;
    if (REGION != 1)
        return objectness * squashed(cell[position]);
    float sum = 0;
    for (int other = CELL_FIRST_SCORE; other < arguments.cell.value; ++other)
        sum += exp(cell[other] - cell[position]);
    return objectness / sum;
}

KERNEL region(SOURCE source, __global float* arena, const __global float* anchors, RegionArguments arguments) {
    const int element = get_global_id(0);
    if (element >= arguments.count)
        return;
    int index = element;
    const int position = peel(&index, arguments.cell);
    const int anchor = peel(&index, arguments.anchors);
    const int x = peel(&index, arguments.width);
    const int y = peel(&index, arguments.height);
    const __global float* cell = source + arguments.inputOffset + element - position;

    float value = cell[position];
    if (position < 2) {
        value = (squashed(value) - 0.5F) * arguments.centerScale + 0.5F;
        value = position == 0 ? (x + value) / arguments.width.value : (y + value) / arguments.height.value;
    } else if (position < CELL_OBJECTNESS) {
        value = (REGION == 2 ? 4 * value * value : exp(value)) * anchors[2 * anchor + position - 2];
    } else if (position == CELL_OBJECTNESS) {
        value = squashed(value);
    } else {
        value = scoreIn(cell, position, arguments);
        value = value > arguments.scoreThreshold ? value : 0;
    }
    arena[arguments.outputOffset + element] = value;
}
