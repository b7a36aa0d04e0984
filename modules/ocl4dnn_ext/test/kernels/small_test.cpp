// Every kernel on shapes that are small enough for Oclgrind.
#include "harness.hpp"

#include "ops/best_boxes/best_boxes.hpp"
#include "ops/layer_norm/layer_norm.hpp"
#include "ops/normalize/normalize.hpp"
#include "ops/resample/resample.hpp"
#include "ops/softmax/softmax.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

TEST(Small, Convolutions) {
    const Job aligned = convolution({1, 3, 3, 20}, 12, square(2, 1, 1));
    const Job ragged = convolution({1, 3, 2, 5}, 7, square(2, 1, 1));
    const Job batched =
        together({withTwoOutputs(convolution({1, 3, 1, 8}, 9), 4), withTwoOutputs(convolution({1, 1, 1, 8}, 7), 2)});
    sweep("reference", {}, {ragged});
    sweep("direct", direct(4, 1, asGpu()), {ragged, withPlanarInput(convolution({1, 4, 5, 3}, 8, square(3, 2, 1)))});
    sweep("tiled", tiled(16, 32, 4, 4, 16, 2), {ragged, batched, inHalves(aligned)});
    sweep("tiled", tiled(8, 16, 1, 4, 8, 1), {aligned});
    sweep("matrix", matrix(2, 1, 2, 1, 2, 4), {batched});
    sweep("matrix", matrix(1, 1, 1, 1, 2, 0), {inHalves(convolution({1, 2, 2, 8}, 8, square(2, 1, 1)))});
    sweep("warpgroup_matrix", warpgroups(32, 1, 1, 3), {ragged});
    const Job fused = separable({1, 3, 2, 8}, square(3, 1, 1), 8);
    sweep("tiled", tiled(8, 16, 1, 4, 8, 1), {fused});
    sweep("matrix", matrix(1, 1, 1, 1, 2, 0), {inHalves(fused)});
    sweep("winograd_direct", direct(1, 1, asGpu()), {convolution({1, 3, 2, 64}, 128, square(3, 1, 1))});
    sweep("depthwise", {{"BLOCK_HEIGHT", 2}, {"BLOCK_WIDTH", 2}, {"VECTOR", 4}},
          {depthwise({1, 5, 4, 8}, square(3, 2, 1))});
    sweep("depthwise", {{"BLOCK_HEIGHT", 1}, {"BLOCK_WIDTH", 2}, {"VECTOR", 4}, {"WINDOW_SPLIT", 8}},
          {depthwise({1, 4, 3, 4}, square(5, 1, 2))});
}

TEST(Small, PooledSharedAndStreamedConvolutions) {
    const Job halved = pooled(convolution({1, 3, 5, 4}, 6, square(3, 1, 1)), true);
    sweep("tiled", tiled(16, 32, 4, 4, 8, 1), {halved});
    sweep("matrix", matrix(2, 1, 1, 1, 1, 0), {halved});
    sweep("matrix", matrix(1, 1, 1, 1, 2, 0), {pooledFirst({1, 4, 3, 8}, square(3, 2, 1), 6)});
    sweep("warpgroup_matrix", warpgroups(32, 1, 1, 2), {pooled(convolution({1, 3, 3, 4}, 6), true)});
    sweep("warpgroup_matrix", warpgroups(32, 1, 1, 3, 3), {convolution({1, 2, 3, 20}, 6)});
    Target plain = withSubgroups({});
    sweep("streamed", streamed(8, 32, 8, 4), {separable({1, 3, 3, 68}, square(3, 1, 1), 6)}, plain);
    sweep("thin", thin(4, 16, 4), {convolution({1, 3, 2, 12}, 6, square(3, 1, 1))}, plain);
    sweep("shared_tiled", Defines{{"SHARES", 3}}.add(tiled(8, 16, 1, 4, 32, 1)), {convolution({1, 1, 3, 1024}, 6)},
          plain);
}

TEST(Small, OtherOperations) {
    sweep("pooling", {{"VECTOR", 4}, {"WINDOW_SPLIT", 1}}, {pooling(Pooling::Maximum, {1, 5, 4, 4}, square(3, 2, 1))});
    sweep("pooling", {{"VECTOR", 4}, {"WINDOW_SPLIT", 8}}, {pooling(Pooling::Average, {1, 5, 5, 4}, square(5))});
    sweep("elementwise", {{"VECTOR", 1}}, {withPlanarInput(jobOf(Elementwise(), {1, 3, 2, 5}))});
    sweep("resample", {{"VECTOR", 4}}, {jobOf(Resample{0, {{-1, -1}, {0, 1, 0.5F}}}, {2, 4})});
    sweep("softmax", {{"TEAM", 8}}, {jobOf(Softmax{1}, {3, 11})});
    sweep("normalize", {{"TEAM", 32}}, {jobOf(Normalize{{1, 1}, 2, 0}, {3, 40})});
    sweep("layer_norm", {{"TEAM", 4}}, {scaledAndShifted(jobOf(LayerNorm{{1, 1}}, {2, 9, 3}))});
    sweep("reduce", {{"TEAM", 8}}, {reduction({LOG_SUM_EXP, {1, 1}}, {3, 11})});
}

TEST(Small, RarerOperations) {
    sweep("product_tiled", tiled(8, 16, 1, 4, 8, 1), {product(3, 17, 9)});
    sweep("product_matrix", matrix(1, 1, 1, 1, 2, 0), {inHalves(product(3, 8, 5))});
    sweep("product_direct", direct(2, 1, asGpu()), {scaledAndShifted(product(3, 5, 6))});
    sweep("unpool", {}, {unpooling()});
    sweep("region", {}, {region(Region::SoftmaxScores)});
}

TEST(Small, YoloDetection) {
    sweep("region_suppression", {{"GROUP_SIZE", 64}}, {jobOf(RegionSuppression{0.4F}, {1, 70, 7})});
    sweep("best_boxes", {{"GROUP_SIZE", 64}},
          {jobOf(BestBoxes{0.25F, 0.45F}, {{2, 70, 4}, {2, 70, 3}, {2, 70, 1}}, {2, 9, BestBoxes::rowLength})});
}

TEST(Small, Detection) {
    const Job grouped = detection(2, 40, 2, [](DetectionOutput& each) {
        each.groupsByClass = true;
        each.rowsPerImage = 12;
    });
    sweep("detection", {{"REFERENCE", 1}, {"GROUP_SIZE", 1}}, {grouped});
    sweep("detection", {{"GROUP_SIZE", 64}},
          {grouped, detection(1, 560, 2, [](DetectionOutput& each) { each.rowsPerImage = 8; })});
    Target target = withSubgroups({SubgroupVariant::Emulated, 8});
    sweep("detection", {{"GROUP_SIZE", 8}, {"LANES", 8}},
          {detection(1, 30, 2, [](DetectionOutput& each) { each.rowsPerImage = 12; })}, target);
}

TEST(Small, LaneKernels) {
    Target target = withSubgroups({SubgroupVariant::Emulated, 8});
    const Defines team{{"TEAM", 8}, {"LANES", 8}};
    const Job ragged = convolution({1, 3, 2, 11}, 7, square(2, 1, 1));
    sweep("subgroup", {{"ROWS", 4}, {"LANE_COLUMNS", 2}}, {ragged}, target);
    sweep("inner_product", {{"ROWS", 4}}, {ragged}, target);
    sweep("depthwise", {{"BLOCK_HEIGHT", 2}, {"BLOCK_WIDTH", 2}, {"VECTOR", 1}, {"LANES", 8}},
          {depthwise({1, 3, 3, 8}, square(3, 1, 1))}, target);
    sweep("softmax", team, {jobOf(Softmax{1}, {3, 11})}, target);
    sweep("normalize", team, {jobOf(Normalize{{1, 1}, 2, 0}, {3, 11})}, target);
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
