// One step back through one unit of a recurrent layer. Step 0 is the last that the forward pass took. Each later one is
// a launch, whose global offset is the number of the step before it.
// Defines:
//   CELL        PLAIN_CELL or LSTM_CELL
//   ACTIVATION  a plain cell's
#ifndef OCL4DNN_BACKWARD_CELL_H
#define OCL4DNN_BACKWARD_CELL_H

#include "device/common.h"
#include "ops/recurrence/cell_kinds.h"
#include "training_arguments.h"

#define GATES (CELL == LSTM_CELL ? 4 : 1)

INLINE int firstPlaceOfStep(BackwardArguments layer, int step) {
    return (layer.isReversed ? step : layer.steps - 1 - step) * layer.samples * layer.units.value;
}

// `fromLater` is the gradient that the hidden state gets through the next step's gates.
INLINE void stepBack(SOURCE source, __global float* arena, BackwardArguments layer, int step, int sample, int unit,
                     float fromLater) {
    const int inStep = sample * layer.units.value + unit;
    const int place = firstPlaceOfStep(layer, step) + inStep;
    const float ofHidden = source[layer.gradientOffset + place] + fromLater;
    if (CELL == PLAIN_CELL) {
        const float hidden = source[layer.savedOffset + place];
        arena[layer.outputOffset + place] =
            ofHidden * (ACTIVATION == TANH ? 1 - hidden * hidden : hidden * (1 - hidden));
        return;
    }
    // The input, forget and output gates, and the candidate.
    const float4 sums = vload4(place, source + layer.savedOffset);
    const float4 gates = (float4)(1 / (1 + exp(-sums.xyz)), tanh(sums.w));
    const float4 slopes = (float4)(gates.xyz * (1 - gates.xyz), 1 - gates.w * gates.w);
    const float squashed = tanh(source[layer.cellOffset + place]);
    const float ofCell =
        ofHidden * gates.z * (1 - squashed * squashed) + (step > 0 ? arena[layer.carryOffset + inStep] : 0);
    arena[layer.carryOffset + inStep] = ofCell * gates.y;
    const float4 ofGates = (float4)(ofCell * gates.w, ofCell * source[layer.earlierCellOffset + place],
                                    ofHidden * squashed, ofCell * gates.x);
    vstore4(ofGates * slopes, place, arena + layer.outputOffset);
}

#endif
