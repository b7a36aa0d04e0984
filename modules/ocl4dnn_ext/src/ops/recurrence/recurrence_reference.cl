// The simplest step of a recurrence: one work-item for each unit. It is the last resort before the CPU.
//   weights    [direction][unit][gate][unit]
//   constants  [direction][unit][4]
#include "cell_step.h"

KERNEL recurrence_reference(SOURCE source, __global float* arena, SOURCE weights, SOURCE constants,
                            RecurrenceArguments layer) {
    const Unit unit = ownUnit(layer);
    if (unit.sample >= layer.samples || unit.number >= layer.units)
        return;
    const int state = stateBefore(layer, ownStep()) + placeInState(layer, unit) - unit.number;
    const int index = unit.direction * layer.units + unit.number;
    float sums[4] = {0, 0, 0, 0};
    for (int other = 0; other < layer.units; ++other) {
        const float hidden = loadScalar(source, state + other, INPUT_HALF);
        UNROLL
        for (int gate = 0; gate < GATES; ++gate)
            sums[gate] += hidden * weights[(index * GATES + gate) * layer.units + other];
    }
    finishUnit(arena, layer, inputsOfUnit(source, arena, layer, unit, true), vload4(0, sums), vload4(index, constants));
}
