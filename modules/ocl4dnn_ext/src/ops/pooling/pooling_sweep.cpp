#include "pooling_sweep.hpp"

#include "ops/convolution/convolution_sweep.hpp"
#include "ops/window/window_sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job pooling(Pooling::Kind kind, const Shape& input, const Window& window, bool countsPadding) {
    Job job = jobOf(Pooling{kind, window, countsPadding, window.y.padding, window.x.padding}, {input},
                    slidOver(input, window, input[3]));
    if (kind == Pooling::IndexOfMaximum)
        job.tasks[0].outputs[0].type = ElementType::Int32;
    return job;
}

Job pooled(const Job& job, bool keepsEdges) {
    const Shape& shape = job.task().outputs[0].shape;
    const Shape output{shape[0], (shape[1] + keepsEdges) / 2, (shape[2] + keepsEdges) / 2, shape[3]};
    const Job pairs = jobOf(Pooling{Pooling::Maximum, square(2, 2)}, {shape}, output);
    return {{Pooling::definition().fused(job.task(), pairs.task()).value()}};
}

Job pooledFirst(const Shape& input, const Window& window, int columns) {
    const Task first = pooling(Pooling::Maximum, input, window).task();
    return {{Pooling::definition().fused(first, convolution(first.outputs[0].shape, columns).task()).value()}};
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

void sweepAfterConvolution(Sweep& sweep) {
    const std::vector<Job> jobs{pooled(convolution({2, 11, 7, 8}, 44, square(3, 1, 1)), true),
                                pooled(convolution({1, 14, 18, 8}, 12, square(3, 2, 1)), false)};
    sweep.run("reference", {}, jobs);
    sweep.run("tiled", tiled(32, 32, 8, 4, 8, 1), jobs);
    sweep.run("matrix", matrix(2, 1, 2, 1, 1, 0), inHalves(jobs));
    sweep.run("warpgroup_matrix", warpgroups(32, 1, 1, 3), inHalves(jobs));
    sweep.run("winograd_tiled", tiled(32, 32, 4, 4, 16, 4),
              {pooled(convolution({2, 9, 7, 64}, 128, square(3, 1, 1)), true),
               pooled(convolution({1, 7, 11, 64}, 128, square(3, 1, 1)), false)});
    if (sweep.native().traits.isCpu) {
        // Its lanes hold one row of each fragment, not two.
        Target other = sweep.withEmulated(MatrixKind::Rdna4);
        sweep.run("matrix", matrix(4, 1, 2, 1, 1, 0), {inHalves(jobs[0])}, other);
    }
}

void sweepBeforeConvolution(Sweep& sweep) {
    const std::vector<Job> jobs{pooledFirst({1, 1, 1, 8}, square(3, 1, 1), 4),
                                pooledFirst({2, 10, 7, 72}, square(3, 2, 2), 44),
                                pooledFirst({1, 7, 12, 200}, square(3, 2), 12)};
    sweep.run("reference", {}, {jobs[1]});
    sweep.run("tiled", tiled(16, 32, 4, 4, 16, 2), jobs);
    Target plain = sweep.withSubgroups({});
    sweep.run("streamed", streamed(12, 64, 6, 8), jobs, plain);
    sweep.run("matrix", matrix(2, 1, 1, 1, 4, 0), inHalves(jobs));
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
             {"Pooling", "AfterAConvolution", sweepAfterConvolution},
             {"Pooling", "BeforeAConvolution", sweepBeforeConvolution},
             {"Pooling", "Global", sweepGlobalPooling}}};
}

} // namespace cv::ocl4dnn_ext::test
