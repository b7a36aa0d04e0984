// Every operation but convolution.
#include "kernel_sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

bool isPlain(const Configuration& configuration) {
    return configuration.tunables["LANES"] == 0;
}

bool isPlainAndQuick(const Configuration& configuration) {
    return isPlain(configuration) && configuration.microseconds < lastResort;
}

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

void sweepGlobalPooling(Sweep& sweep) {
    sweep.runOffered(
        {pooling(Pooling::Average, {2, 13, 13, 20}, square(13)), pooling(Pooling::Average, {1, 9, 9, 4}, square(9))},
        sweep.asGpu(), isPlainAndQuick);
}

Job combining(Combination combination, const Shape& shape, const Shape& second) {
    Job job = jobOf(Elementwise{combination, 1.5F, -0.5F}, shape);
    job.tasks[0].inputs.push_back(denseOperand(second, 2));
    return job;
}

void sweepBroadcasts(Sweep& sweep) {
    const Shape shape{2, 3, 5, 16};
    sweep.runOffered({combining(SUM, shape, shape), combining(SUM, shape, {1, 1, 1, 16}),
                      combining(SUM, shape, {2, 1, 5, 1}), combining(SUM, {7}, {1}), combining(SUM, {1, 1}, {1, 1}),
                      amidChannels(combining(SUM, shape, {2, 1, 1, 16}), 16, 0)},
                     sweep.native());
}

void sweepCombinations(Sweep& sweep) {
    for (const Combination combination : {PRODUCT, QUOTIENT, MAXIMUM, MINIMUM, NEGATIVE_SLOPE})
        sweep.runOffered({combining(combination, {3, 7, 4}, {1, 7, 4})}, sweep.asGpu(), isPlainAndQuick);
    Job affine = combining(PRODUCT, {3, 7, 8}, {1, 1, 8});
    std::get<Elementwise>(affine.tasks[0].operation).hasAddend = true;
    affine.tasks[0].inputs.push_back(denseOperand({1, 1, 8}, 3));
    sweep.runOffered({inHalves(affine)}, sweep.asGpu(), isPlainAndQuick);
}

void sweepTransposes(Sweep& sweep) {
    sweep.runOffered(
        {withPlanarInput(jobOf(Elementwise(), {2, 5, 7, 3})), withPlanarInput(jobOf(Elementwise(), {1, 37, 2, 65}))},
        sweep.native());
}

Job resampling(const Shape& shape, int axis) {
    Job job = jobOf(Resample{axis, {{-1, -1}, {2, 2}, {0, 1, 0.25F}, {1, 2, 0.9F}, {0, 0}}, 7}, shape);
    Shape output = shape;
    output[axis] = 5;
    job.tasks[0].outputs[0] = denseOperand(output, 1);
    return job;
}

void sweepResample(Sweep& sweep) {
    sweep.runOffered({resampling({3, 4, 5, 8}, 0), resampling({3, 4, 5, 8}, 2), resampling({3, 4, 5, 3}, 3)},
                     sweep.asGpu());
    sweep.run(resampleFamily(), {{"VECTOR", 4}}, {inHalves(resampling({3, 4, 5, 8}, 1))});
}

void sweepSoftmax(Sweep& sweep) {
    sweep.runOffered({jobOf(Softmax{2}, {2, 37, 21}), jobOf(Softmax{1}, {3, 5, 7}), jobOf(Softmax{1}, {1, 1001}),
                      jobOf(Softmax{0}, {1, 9})},
                     sweep.asGpu(), isPlain);
    sweep.run(softmaxFamily(), {{"TEAM", 4}}, {jobOf(Softmax{1, true}, {5, 11, 3})});
}

void sweepNormalize(Sweep& sweep) {
    const std::vector<Job> euclidean{jobOf(Normalize{3, 3, 2, 1e-10F, {1, 2, 3, 4, 5, 6, 7}}, {2, 3, 5, 7}),
                                     jobOf(Normalize{1, 3, 2, 0.5F, {20}}, {3, 4, 9, 11}),
                                     jobOf(Normalize{1, 1, 2, 0, {1}}, {2, 70, 3})};
    for (const int team : {1, 32})
        sweep.run(normalizeFamily(), {{"TEAM", team}}, euclidean);
    sweep.run(normalizeFamily(), {{"TEAM", 8}}, {inHalves(jobOf(Normalize{1, 1, 1, 0, {3}}, {5, 19}))});
}

void sweepDetection(Sweep& sweep) {
    const std::vector<Job> jobs{
        detection(1, 1, 2),
        detection(3, 131, 5),
        detection(2, 1917, 3, [](DetectionOutput& each) { each.candidatesPerClass = each.rowsPerImage = 1500; }),
        detection(1, 777, 4, [](DetectionOutput& each) { each.sharesBoxes = each.centerSize = false; }),
        detection(2, 90, 3, [](DetectionOutput& each) { each.swapsXY = each.clips = each.groupsByClass = true; }),
        detection(1, 90, 1, [](DetectionOutput& each) {
            each.backgroundClass = -1;
            each.usesVariances = false;
            each.inPixels = true;
            each.clipRight = each.clipBottom = 299;
        })};
    sweep.runOffered(jobs, sweep.asGpu(), isPlain);
    sweep.runOffered(jobs, sweep.native(), isPlainAndQuick);
}

} // namespace

std::vector<SweepCase> operationCases() {
    return {
        {"Pooling", "EveryKind", sweepPooling},         {"Pooling", "Global", sweepGlobalPooling},
        {"Elementwise", "Broadcasts", sweepBroadcasts}, {"Elementwise", "EveryCombination", sweepCombinations},
        {"Elementwise", "Transposes", sweepTransposes}, {"Resample", "EachAxis", sweepResample},
        {"Softmax", "EachAxis", sweepSoftmax},          {"Normalize", "ChannelsAndWholeImages", sweepNormalize},
        {"Detection", "EveryOption", sweepDetection},
    };
}

} // namespace cv::ocl4dnn_ext::test
