// A whole recurrence in one launch. One work-group takes one sample and direction through every step, with the state in
// local memory and as many weights as will fit in registers.
//   weights    [direction][row of a slice][slice][quad of columns], halves if the input is
//   constants  [direction][unit][4]
//
// A work-item sums one slice of the state for one quad of columns. Then the first work-items finish a unit each.
// Tunables:
//   DEPTH_SPLIT  slices that share the sum
//   KEPT_ROWS    rows of a slice whose weights stay in registers; the others come through the cache at each step
// Defines:
//   SLICE_ROWS   rows in a slice; like KEPT_ROWS, a multiple of 4
#include "cell.h"

#define QUADS (GROUP_SIZE / DEPTH_SPLIT)
#define STATE_QUADS (DEPTH_SPLIT * SLICE_ROWS / 4)

INLINE float4 plusProduct(float4 sums, float4 state, float4 a, float4 b, float4 c, float4 d) {
    return state.w * d + (state.z * c + (state.y * b + (state.x * a + sums)));
}

INLINE float4 recurrentGates(const __local float4* partialSums, int unit) {
    const __local float* columns = (const __local float*)partialSums;
    float4 sums = 0;
    UNROLL
    for (int slice = 0; slice < DEPTH_SPLIT; ++slice) {
        if (CELL == PLAIN_CELL)
            sums.x += columns[slice * 4 * QUADS + unit];
        else
            sums += partialSums[slice * QUADS + unit];
    }
    return sums;
}

KERNEL recurrence_resident(SOURCE source, __global float* arena, SOURCE weights, SOURCE constants,
                           RecurrenceArguments layer, float scale) {
    __local float4 stateQuads[STATE_QUADS];
    __local float4 partialSums[GROUP_SIZE];
    __local float* state = (__local float*)stateQuads;
    const int item = get_local_id(0);
    const int group = get_group_id(0);
    const Unit unit = {group >> (layer.directions - 1), group & (layer.directions - 1), min(item, layer.units - 1)};
    const __local float4* slice = stateQuads + (uint)item / QUADS * (SLICE_ROWS / 4);
    const int firstWeight = 4 * (unit.direction * SLICE_ROWS * GROUP_SIZE + item);
#define WEIGHT_ROW(row) loadVector(weights, firstWeight + (row)*4 * GROUP_SIZE, INPUT_HALF)

    float4 kept[KEPT_ROWS + 1];
    UNROLL
    for (int row = 0; row < KEPT_ROWS; ++row)
        kept[row] = WEIGHT_ROW(row);
    const float4 ownConstants = vload4(unit.direction * layer.units + unit.number, constants);
    float memory = initialValue(source, layer, layer.initialMemory, unit);
    for (int row = item; row < 4 * STATE_QUADS; row += GROUP_SIZE)
        state[row] = row < layer.units ? initialValue(source, layer, layer.initialHidden, unit) : 0;

    StoredGates upcoming = storedGates(source, layer, placeAtStep(layer, unit, 0));
    for (int step = 0; step < layer.steps; ++step) {
        barrier(CLK_LOCAL_MEM_FENCE);
        // A step ahead, since a short sum would not hide the wait; and by all, since a branch would wait for halves.
        const float4 projected = gatesOf(upcoming);
        upcoming = storedGates(source, layer, placeAtStep(layer, unit, min(step + 1, layer.steps - 1)));

        float4 sums = 0;
        UNROLL
        for (int row = 0; row < KEPT_ROWS; row += 4)
            sums = plusProduct(sums, slice[row / 4], kept[row], kept[row + 1], kept[row + 2], kept[row + 3]);
            // Unrolled, these loads would move out of the steps' loop, and spill.
#pragma unroll 1
        for (int row = KEPT_ROWS; row < SLICE_ROWS; row += 4)
            sums = plusProduct(sums, slice[row / 4], WEIGHT_ROW(row), WEIGHT_ROW(row + 1), WEIGHT_ROW(row + 2),
                               WEIGHT_ROW(row + 3));
        partialSums[item] = sums;
        barrier(CLK_LOCAL_MEM_FENCE);

        if (item < layer.units) {
            const float4 recurrent = scale * recurrentGates(partialSums, item);
            state[item] = advanceUnit(projected, recurrent, ownConstants, layer.cellLimit, &memory);
            storeOutputs(arena, layer, placeAtStep(layer, unit, step), state[item], memory);
        }
    }
}
