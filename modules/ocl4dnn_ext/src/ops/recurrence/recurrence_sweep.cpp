#include "recurrence_sweep.hpp"

#include "ops/product/product_sweep.hpp"

#include <cmath>

namespace cv::ocl4dnn_ext::test {

Job recurrence(CellKind cell, const Shape& output, const std::function<void(Recurrence&)>& change) {
    Recurrence operation{cell};
    const size_t columns = static_cast<size_t>(output[2]) * output[3] * operation.gates();
    operation.weights = Weights(seeded(columns * output[3], 2 / std::sqrt(static_cast<float>(output[3]))));
    operation.gateConstants = cell == PLAIN_CELL ? std::vector<float>(columns) : seeded(columns, 0.5F);
    if (change)
        change(operation);
    std::vector<Shape> inputs{{output[0], output[1], output[2], output[3], operation.gates()}};
    inputs.insert(inputs.end(), cell == LSTM_CELL ? 2 : 1, {output[2], output[1], output[3]});
    return jobOf(operation, inputs, output);
}

Job withCells(Job job) {
    job.tasks[0].outputs.push_back(denseOperand(job.task().outputs[0].shape, 4));
    return job;
}

Defines resident(int split, int keptRows) {
    return {{"DEPTH_SPLIT", split}, {"KEPT_ROWS", keptRows}};
}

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
    sweep.run("resident", resident(4, 4), {clippedLstm(), twoWayLstm(), gru(), plain()});
    sweep.run("resident", resident(1, 0), {recurrence(LSTM_CELL, {150, 2, 1, 1})});
}

void sweepSteps(Sweep& sweep) {
    sweep.run("steps_reference", {}, {clippedLstm(), twoWayLstm(), gru(), plain()});
    sweep.run("steps_direct", direct(4, 1, sweep.native()), {gru(), plain()}, sweep.native());
    sweep.run("steps_tiled", tiled(16, 32, 4, 4, 16, 2), {clippedLstm(), twoWayLstm()});
    sweep.run("steps_matrix", matrix(2, 1, 1, 1, 2, 0), {gru()});
    sweep.run("steps_matrix", matrix(2, 1, 2, 1, 2, 4), {clippedLstm(), twoWayLstm()});
    sweep.run("steps_warpgroup_matrix", warpgroups(32, 1, 1, 3), {twoWayLstm()});
    const Job inVectors = recurrence(PLAIN_CELL, {3, 5, 2, 44});
    sweep.run("steps_tiled", tiled(16, 32, 4, 4, 16, 2), {inVectors, inHalves(inVectors)});
    sweep.run("steps_inner_product", {{"ROWS", 1}}, {plain()});
}

} // namespace

OperationSweep recurrenceSweep() {
    return {{{"Recurrence", "InOneWorkGroup", sweepResident}, {"Recurrence", "StepByStep", sweepSteps}}};
}

} // namespace cv::ocl4dnn_ext::test
