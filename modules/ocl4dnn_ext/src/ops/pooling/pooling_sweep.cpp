#include "pooling_sweep.hpp"

#include "ops/window/window_sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job pooling(Pooling::Kind kind, const Shape& input, const Window& window, bool countsPadding) {
    Job job = jobOf(Pooling{kind, window, countsPadding, window.y.padding, window.x.padding}, {input},
                    slidOver(input, window, input[3]));
    if (kind == Pooling::IndexOfMaximum)
        job.tasks[0].outputs[0].type = ElementType::Int32;
    return job;
}

namespace {

void sweepPooling(Sweep& sweep) {
    sweep.runOffered({pooling(Pooling::Maximum, {2, 7, 9, 12}, square(3, 2, 1)),
                      pooling(Pooling::Average, {1, 5, 6, 7}, square(3, 2, 1), true),
                      pooling(Pooling::Average, {3, 5, 6, 3}, square(3, 1, 2)),
                      pooling(Pooling::IndexOfMaximum, {2, 6, 5, 4}, square(2, 2))},
                     sweep.asGpu());
    sweep.runOffered({amidChannels(pooling(Pooling::Maximum, {2, 9, 4, 32}, {{2, 2, 1, 0}, {3, 1, 1, 1}}), 16, 16),
                      inHalves(pooling(Pooling::Sum, {1, 4, 7, 16}, square(2, 1, 2)))},
                     sweep.native(), isPlainAndQuick);
}

void sweepEpilogue(Sweep& sweep) {
    sweep.runOffered({scaledAndShifted(pooling(Pooling::Average, {2, 5, 6, 8}, square(2, 2)))}, sweep.asGpu());
}

void sweepGlobalPooling(Sweep& sweep) {
    sweep.runOffered(
        {pooling(Pooling::Average, {2, 13, 13, 20}, square(13)), pooling(Pooling::Average, {1, 9, 9, 4}, square(9))},
        sweep.asGpu(), isPlainAndQuick);
}

} // namespace

OperationSweep poolingSweep() {
    return {{{"Pooling", "EveryKind", sweepPooling},
             {"Pooling", "Epilogue", sweepEpilogue},
             {"Pooling", "Global", sweepGlobalPooling}}};
}

} // namespace cv::ocl4dnn_ext::test
