// Every kernel on shapes that are small enough for Oclgrind.
#include "sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

TEST(Small, Convolutions) {
    const Job aligned = convolution({1, 3, 3, 20}, 12, square(2, 1, 1));
    const Job ragged = convolution({1, 3, 2, 5}, 7, square(2, 1, 1));
    const Job batched =
        together({withTwoOutputs(convolution({1, 3, 1, 8}, 9), 4), withTwoOutputs(convolution({1, 1, 1, 8}, 7), 2)});
    sweep(referenceConvolutionFamily(), {}, {ragged});
    sweep(directFamily(), direct(4, 1, asGpu()),
          {ragged, withPlanarInput(convolution({1, 4, 5, 3}, 8, square(3, 2, 1)))});
    sweep(tiledFamily(), tiled(16, 32, 4, 4, 16, 2), {ragged, batched, inHalves(aligned)});
    sweep(tiledFamily(), tiled(8, 16, 1, 4, 8, 1), {aligned});
    sweep(matrixFamily(), matrix(2, 1, 2, 1, 2, 4), {batched});
    sweep(matrixFamily(), matrix(1, 1, 1, 1, 2, 0), {inHalves(convolution({1, 2, 2, 8}, 8, square(2, 1, 1)))});
    const Job fused = separable({1, 3, 2, 8}, square(3, 1, 1), 8);
    sweep(tiledFamily(), tiled(8, 16, 1, 4, 8, 1), {fused});
    sweep(matrixFamily(), matrix(1, 1, 1, 1, 2, 0), {inHalves(fused)});
    sweep(winogradFamily(directFamily()), direct(1, 1, asGpu()), {convolution({1, 3, 2, 64}, 128, square(3, 1, 1))});
    sweep(depthwiseFamily(), {{"BLOCK_HEIGHT", 2}, {"BLOCK_WIDTH", 2}, {"VECTOR", 4}},
          {depthwise({1, 5, 4, 8}, square(3, 2, 1))});
}

TEST(Small, OtherOperations) {
    sweep(poolingFamily(), {{"VECTOR", 4}, {"WINDOW_SPLIT", 1}},
          {pooling(Pooling::Maximum, {1, 5, 4, 4}, square(3, 2, 1))});
    sweep(poolingFamily(), {{"VECTOR", 4}, {"WINDOW_SPLIT", 8}}, {pooling(Pooling::Average, {1, 5, 5, 4}, square(5))});
    sweep(elementwiseFamily(), {{"VECTOR", 1}}, {withPlanarInput(jobOf(Elementwise(), {1, 3, 2, 5}))});
    sweep(resampleFamily(), {{"VECTOR", 4}}, {jobOf(Resample{0, {{-1, -1}, {0, 1, 0.5F}}}, {2, 4})});
    sweep(softmaxFamily(), {{"TEAM", 8}}, {jobOf(Softmax{1}, {3, 11})});
    sweep(normalizeFamily(), {{"TEAM", 32}}, {jobOf(Normalize{1, 1, 2, 0, {2}}, {3, 40})});
}

TEST(Small, RarerOperations) {
    sweep(matrixProductFamily(), {{"SIDE", 8}, {"BLOCK", 1}}, {product(3, 17, 9)});
    sweep(unpoolFamily(), {}, {unpooling()});
    sweep(regionFamily(), {}, {region(Region::SoftmaxScores)});
}

TEST(Small, YoloDetection) {
    sweep(regionSuppressionFamily(), {{"GROUP_SIZE", 64}}, {jobOf(RegionSuppression{0.4F}, {1, 70, 7})});
}

TEST(Small, Detection) {
    const Job grouped = detection(2, 40, 2, [](DetectionOutput& each) {
        each.groupsByClass = true;
        each.rowsPerImage = 12;
    });
    sweep(detectionFamily(), {{"REFERENCE", 1}, {"GROUP_SIZE", 1}}, {grouped});
    sweep(detectionFamily(), {{"GROUP_SIZE", 64}},
          {grouped, detection(1, 560, 2, [](DetectionOutput& each) { each.rowsPerImage = 8; })});
    Target target = withSubgroups({SubgroupVariant::Emulated, 8});
    sweep(detectionFamily(), {{"GROUP_SIZE", 8}, {"LANES", 8}},
          {detection(1, 30, 2, [](DetectionOutput& each) { each.rowsPerImage = 12; })}, target);
}

TEST(Small, LaneKernels) {
    Target target = withSubgroups({SubgroupVariant::Emulated, 8});
    const Defines team{{"TEAM", 8}, {"LANES", 8}};
    const Job ragged = convolution({1, 3, 2, 11}, 7, square(2, 1, 1));
    sweep(subgroupFamily(), {{"ROWS", 4}, {"LANE_COLUMNS", 2}}, {ragged}, target);
    sweep(innerProductFamily(), {{"ROWS", 4}}, {ragged}, target);
    sweep(depthwiseFamily(), {{"BLOCK_HEIGHT", 2}, {"BLOCK_WIDTH", 2}, {"VECTOR", 1}, {"LANES", 8}},
          {depthwise({1, 3, 3, 8}, square(3, 1, 1))}, target);
    sweep(softmaxFamily(), team, {jobOf(Softmax{1}, {3, 11})}, target);
    sweep(normalizeFamily(), team, {jobOf(Normalize{1, 1, 2, 0, {2}}, {3, 11})}, target);
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
