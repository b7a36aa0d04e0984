// Matrix products, unpooling and YOLO's head.
#include "kernel_sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

void sweepMatrixProduct(Sweep& sweep) {
    sweep.runOffered({product(67, 35, 70), amidChannels(withPlanarInput(product(1, 16, 5)), 2, 1)}, sweep.asGpu());
    sweep.runOffered({inHalves(product(9, 17, 12))}, sweep.native(),
                     [](const Configuration& each) { return each.microseconds < lastResort; });
}

void sweepUnpool(Sweep& sweep) {
    Job inMixed = inHalves(unpooling());
    inMixed.tasks[0].inputs[1].isHalf = false; // the indices
    sweep.run(unpoolFamily(), {}, {unpooling(), inMixed});
}

void sweepRegion(Sweep& sweep) {
    sweep.runOffered({region(Region::LogisticScores), region(Region::SoftmaxScores), region(Region::AlreadyActivated)},
                     sweep.asGpu());
    sweep.runOffered({jobOf(RegionSuppression{0.4F}, {2, 845, 8}), jobOf(RegionSuppression{0.25F}, {1, 3, 6})},
                     sweep.asGpu());
}

} // namespace

std::vector<SweepCase> rarerOperationCases() {
    return {
        {"MatrixProduct", "RaggedTilesAndStrides", sweepMatrixProduct},
        {"Unpool", "BothPrecisions", sweepUnpool},
        {"Region", "EveryKind", sweepRegion},
    };
}

} // namespace cv::ocl4dnn_ext::test
