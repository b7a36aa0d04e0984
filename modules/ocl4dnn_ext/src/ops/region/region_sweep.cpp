#include "region_sweep.hpp"

namespace cv::ocl4dnn_ext::test {

Job region(Region::Kind kind) {
    return jobOf(Region{kind, {0.1F, 0.2F, 0.4F, 0.3F}, 1.1F, 0.5F, 0.2F}, {2, 3, 4, 2, 8});
}

namespace {

void sweepRegion(Sweep& sweep) {
    sweep.runOffered({region(Region::LogisticScores), region(Region::SoftmaxScores), region(Region::AlreadyActivated)},
                     sweep.asGpu());
}

void sweepSuppression(Sweep& sweep) {
    sweep.runOffered({jobOf(RegionSuppression{0.4F}, {2, 845, 8}), jobOf(RegionSuppression{0.25F}, {1, 3, 6})},
                     sweep.asGpu());
}

} // namespace

OperationSweep regionSweep() {
    return {{{"Region", "EveryKind", sweepRegion}}};
}

OperationSweep regionSuppressionSweep() {
    return {{{"Region", "Suppression", sweepSuppression}}};
}

} // namespace cv::ocl4dnn_ext::test
