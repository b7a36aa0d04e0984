// Matrix products, unpooling and YOLO's head.
#include "sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

Job withTwoInputs(Operation operation, const Shape& first, const Shape& second, const Shape& output) {
    return {{{std::move(operation), {denseOperand(first, 0), denseOperand(second, 2)}, {denseOperand(output, 1)}}}};
}

Job product(int rows, int depth, int columns) {
    return withTwoInputs(MatrixProduct(), {2, 1, rows, depth}, {1, 3, depth, columns}, {2, 3, rows, columns});
}

Job unpooling() {
    return withTwoInputs(Unpool{square(3, 2, 1), 7}, {2, 3, 4, 3}, {2, 3, 4, 3}, {2, 5, 7, 3});
}

Job region(Region::Kind kind) {
    return jobOf(Region{kind, {0.1F, 0.2F, 0.4F, 0.3F}, 1.1F, 0.5F, 0.2F}, {2, 3, 4, 2, 8});
}

TEST(MatrixProduct, RaggedTilesAndStrides) {
    sweepOffered({product(67, 35, 70), amidChannels(withPlanarInput(product(1, 16, 5)), 2, 1)}, asGpu());
    sweepOffered({inHalves(product(9, 17, 12))}, native(),
                 [](const Configuration& each) { return each.microseconds < lastResort; });
}

TEST(Region, EveryKind) {
    sweepOffered({region(Region::LogisticScores), region(Region::SoftmaxScores), region(Region::AlreadyActivated)},
                 asGpu());
    sweepOffered({jobOf(RegionSuppression{0.4F}, {2, 845, 8}), jobOf(RegionSuppression{0.25F}, {1, 3, 6})}, asGpu());
}

TEST(Small, RarerOperations) {
    sweep(matrixProductFamily(), {{"SIDE", 8}, {"BLOCK", 1}}, {product(3, 17, 9)});
    sweep(unpoolFamily(), {}, {unpooling()});
    sweep(regionFamily(), {}, {region(Region::SoftmaxScores)});
}

TEST(Small, YoloDetection) {
    sweep(regionSuppressionFamily(), {{"GROUP_SIZE", 64}}, {jobOf(RegionSuppression{0.4F}, {1, 70, 7})});
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
