// Every cell and option of the recurrent layers, on units that fill no vector.
#include "kernel_sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

Job clippedLstm() {
    return withCells(recurrence(LSTM_CELL, {4, 3, 1, 13}, [](Recurrence& lstm) {
        lstm.isReversed = true;
        lstm.cellLimit = 0.6F;
    }));
}

Job twoWayLstm() {
    return withCells(recurrence(LSTM_CELL, {3, 19, 2, 37}));
}

Job gru() {
    return inHalves(recurrence(GRU_CELL, {5, 2, 2, 21}));
}

Job plain() {
    return recurrence(PLAIN_CELL, {4, 5, 1, 43});
}

void sweepResident(Sweep& sweep) {
    sweep.run(residentFamily(), resident(4, 4), {clippedLstm(), twoWayLstm(), gru(), plain()});
    sweep.run(residentFamily(), resident(1, 0), {recurrence(LSTM_CELL, {150, 2, 1, 1})});
}

void sweepSteps(Sweep& sweep) {
    sweep.run(referenceRecurrenceFamily(), {}, {clippedLstm(), twoWayLstm(), gru(), plain()});
    sweep.run(stepFamily(directFamily()), direct(4, 1, sweep.native()), {gru(), plain()}, sweep.native());
    sweep.run(stepFamily(tiledFamily()), tiled(16, 32, 4, 4, 16, 2), {clippedLstm(), twoWayLstm()});
    sweep.run(stepFamily(matrixFamily()), matrix(2, 1, 1, 1, 2, 0), {gru()});
    sweep.run(stepFamily(matrixFamily()), matrix(2, 1, 2, 1, 2, 4), {clippedLstm(), twoWayLstm()});
    sweep.run(stepFamily(innerProductFamily()), {{"ROWS", 1}}, {plain()});
}

} // namespace

std::vector<SweepCase> recurrentCases() {
    return {{"Recurrence", "InOneWorkGroup", sweepResident}, {"Recurrence", "StepByStep", sweepSteps}};
}

} // namespace cv::ocl4dnn_ext::test
