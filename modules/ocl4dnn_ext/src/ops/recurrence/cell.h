// One step of one unit of a recurrent layer.
//   projected      [time][sample][direction][unit][gate], the inputs' share of each gate
//   hidden, cells  [time][sample][direction][unit]
//
// A unit's gates travel as a float4: an LSTM's input, forget, output and candidate; a GRU's update, reset and
// candidate; a plain cell's only one. What a unit remembers from step to step is FP32 even when the tensors hold
// halves. Defines:
//   CELL                                            a CellKind
//   GATE_ACTIVATION, ACTIVATION, OUTPUT_ACTIVATION  for the gates, the candidate and an LSTM's cell state
//   INPUT_HALF                                      the projected inputs hold halves
//   WRITES_CELLS                                    an LSTM's cell states are an output
#ifndef OCL4DNN_CELL_H
#define OCL4DNN_CELL_H

#include "cell_kinds.h"
#include "device/common.h"
#include "recurrence_arguments.h"

#define GATES (CELL == LSTM_CELL ? 4 : CELL == GRU_CELL ? 3 : 1)
// Of the product that gives the recurrent sums. A GRU's fourth is zero.
#define UNIT_COLUMNS (CELL == PLAIN_CELL ? 1 : 4)

typedef struct {
    int sample, direction, number;
} Unit;

INLINE int placeAtStep(RecurrenceArguments layer, Unit unit, int step) {
    const int time = unit.direction + layer.isReversed > 0 ? layer.steps - 1 - step : step;
    return ((time * layer.samples + unit.sample) * layer.directions + unit.direction) * layer.units + unit.number;
}

INLINE float initialValue(SOURCE source, RecurrenceArguments layer, Address tensor, Unit unit) {
    const int place = (unit.direction * layer.samples + unit.sample) * layer.units + unit.number;
    return loadScalar(source, tensor.offset + place, tensor.isHalf);
}

#if INPUT_HALF
typedef ushort StoredGate;
#else
typedef float StoredGate;
#endif

typedef struct {
    StoredGate gates[GATES];
} StoredGates;

INLINE StoredGates storedGates(SOURCE source, RecurrenceArguments layer, int place) {
    StoredGates stored;
    UNROLL
    for (int gate = 0; gate < GATES; ++gate)
        stored.gates[gate] = ((const __global StoredGate*)source)[layer.projectedOffset + place * GATES + gate];
    return stored;
}

INLINE float4 gatesOf(StoredGates stored) {
    float gates[4] = {0, 0, 0, 0};
    UNROLL
    for (int gate = 0; gate < GATES; ++gate) {
        const StoredGate value = stored.gates[gate];
        gates[gate] = INPUT_HALF ? vload_half(0, (const half*)&value) : value;
    }
    return (float4)(gates[0], gates[1], gates[2], gates[3]);
}

INLINE float squashed(int kind, float x) {
#if INPUT_HALF
    // Each step waits for these, and the precise functions would only add bits that a half drops.
    const float sigmoid = native_recip(1 + native_exp(kind == SIGMOID ? -x : -2 * x));
    return kind == SIGMOID ? sigmoid : fabs(x) < 0.01F ? x : 2 * sigmoid - 1;
#else
    return kind == SIGMOID ? 1 / (1 + exp(-x)) : tanh(x);
#endif
}

// Returns the new hidden state. `constants` are an LSTM's peepholes, or the biases of a GRU's recurrent sums.
INLINE float advanceUnit(float4 projected, float4 recurrent, float4 constants, float cellLimit, float* memory) {
    if (CELL == PLAIN_CELL)
        return squashed(ACTIVATION, projected.x + recurrent.x);
    if (CELL == GRU_CELL) {
        recurrent += constants;
        const float update = squashed(GATE_ACTIVATION, projected.x + recurrent.x);
        const float reset = squashed(GATE_ACTIVATION, projected.y + recurrent.y);
        *memory = update * *memory + (1 - update) * squashed(ACTIVATION, projected.z + reset * recurrent.z);
        return *memory;
    }
    const float4 sums = projected + recurrent;
    const float input = squashed(GATE_ACTIVATION, sums.x + constants.x * *memory);
    const float forget = squashed(GATE_ACTIVATION, sums.y + constants.y * *memory);
    const float cell = forget * *memory + input * squashed(ACTIVATION, sums.w);
    // Unlike clamp(), passes NaN on.
    *memory = cell < -cellLimit ? -cellLimit : cell > cellLimit ? cellLimit : cell;
    return squashed(GATE_ACTIVATION, sums.z + constants.z * *memory) * squashed(OUTPUT_ACTIVATION, *memory);
}

INLINE void storeOutputs(__global float* arena, RecurrenceArguments layer, int place, float hidden, float memory) {
    storeScalar(arena, layer.hidden.offset + place, layer.hidden.isHalf, hidden);
    if (WRITES_CELLS)
        storeScalar(arena, layer.cells.offset + place, layer.cells.isHalf, memory);
}

#endif
