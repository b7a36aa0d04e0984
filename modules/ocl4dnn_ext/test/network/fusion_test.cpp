// How many launches element-wise work, reductions and normalizations take.
#include "harness.hpp"

#include "support/files.hpp"
#include "support/models.hpp"
#include "support/opencv_version.hpp"
#include "support/platform.hpp"

#include <cstdlib>

namespace network_test {
namespace {

const Shape image{2, 6, 5, 7};

//! Also checks the answer.
int launchesOf(const NetBuilder& builder, const Blobs& inputs, Accuracy accuracy = Accuracy::Fp32,
               const Names& layers = {}) {
    Net net = onDevice(builder.build(), accuracy);
    expectFrameMatches(net, builder, inputs, layers, accuracy);
    return engine::report(net).launches;
}

int launchesOf(const std::string& model, const cv::Mat& input) {
    Net stock = support::readNet(model);
    Net net = onDevice(support::readNet(model));
    stock.setInput(input);
    net.setInput(input);
    EXPECT_TRUE(matches(net.forward(), stock.forward()));
    EXPECT_TRUE(ranOnDevice(net));
    return engine::report(net).launches;
}

//! x * (1 + erf(x / sqrt(2))) / 2
std::string gelu(NetBuilder& builder, const std::string& x) {
    builder.add("Erf", "erf", {builder.add("Power", "scaled", {x}, {{"scale", 0.70710678}})});
    builder.add("Eltwise", "gated", {x, builder.add("Power", "shifted", {"erf"}, {{"shift", 1}})},
                {{"operation", "prod"}});
    return builder.add("Power", "gelu", {"gated"}, {{"scale", 0.5}});
}

TEST(Fusion, GeluAfterAProductCostsNoLaunch) {
    NetBuilder builder;
    gelu(builder, builder.innerProduct("hidden", builder.input(), 24, 40, {{"axis", 2}}));
    builder.add("Eltwise", "residual", {builder.innerProduct("back", "gelu", 40, 24, {{"axis", 2}}), "data"});
    for (const Accuracy accuracy : {Accuracy::Fp32, Accuracy::Fp16})
        EXPECT_EQ(launchesOf(builder, {randomTensor({2, 5, 24}, 1, -3, 3)}, accuracy), 2);
    EXPECT_EQ(launchesOf(builder, {randomTensor({2, 5, 24})}, Accuracy::Fp32, {"erf", "residual"}), 4);
}

TEST(Fusion, GeluAfterAProductOfTwoTensorsCostsNoLaunch) {
    NetBuilder builder;
    const Names operands{builder.input(), builder.input("right")};
    const bool hasMatMul = cv::dnn::LayerFactory::isLayerRegistered("MatMul");
    gelu(builder, builder.add(hasMatMul ? "MatMul" : "InnerProduct", "product", operands,
                              hasMatMul ? Parameters() : Parameters{{"axis", 2}}));
    EXPECT_EQ(launchesOf(builder, {randomTensor({3, 9, 16}), randomTensor({3, 16, 20}, 2)}), 1);
}

TEST(Fusion, AChainWithBroadcastsAndSideInputsIsOneLaunch) {
    NetBuilder builder;
    builder.add("Sigmoid", "gate", {builder.input("gates")});
    builder.add("Scale", "excited", {builder.batchNorm("bn", builder.input(), 6), "gate"}, {{"axis", 0}});
    builder.add("Eltwise", "largest", {gelu(builder, "excited"), builder.input("floor")}, {{"operation", "max"}});
    EXPECT_EQ(launchesOf(builder, {randomTensor({2, 6}, 3), randomTensor(image), randomTensor(image, 2)}), 1);
}

TEST(Fusion, AChainTooLongForOneKernelIsCut) {
    NetBuilder builder;
    std::string last = builder.input();
    for (int link = 0; link < 12; ++link)
        last = builder.add("TanH", "tanh" + std::to_string(link),
                           {builder.scale("scale" + std::to_string(link), last, 6)});
    EXPECT_LE(launchesOf(builder, {randomTensor(image)}), 6);
}

TEST(Fusion, IntermediatesStayInFp32) {
    NetBuilder builder;
    builder.convolution("conv", builder.input(), 6, 8, {{"kernel_size", 1}});
    builder.add("Sqrt", "size", {builder.add("Power", "huge", {"conv"}, {{"scale", 1e4}, {"power", 2}})});
    builder.convolution("last", builder.add("Power", "small", {"size"}, {{"scale", 1e-4}}), 8, 1, {{"kernel_size", 1}});
    EXPECT_EQ(launchesOf(builder, {randomTensor({1, 6, 1, 1})}, Accuracy::Fp16), 2);
}

TEST(Fusion, IndicesNeverBecomeHalves) {
    NetBuilder builder;
    builder.add("Pooling", "pool", {builder.input()}, {{"pool", "max"}, {"kernel_size", 2}, {"stride", 2}});
    builder.add("Permute", "indices", {outputOf("pool", 1)}, {{"order", ints({0, 1, 3, 2})}});
    builder.add("Identity", "values", {"pool"});
    if (CV_VERSION_MAJOR >= 5)
        GTEST_SKIP() << "this OpenCV has integer tensors, which a Permute leaves to the CPU";
    const cv::Mat input = randomTensor({1, 1, 80, 80});
    Net net = onDevice(builder.build(), Accuracy::Fp16);
    net.setInput(input);
    const cv::Mat expected = cpuAnswer(builder, {input}, {"indices"}).outputs.at(0).blob;
    EXPECT_EQ(cv::norm(net.forward("indices"), expected, cv::NORM_INF), 0);
}

TEST(Fusion, AnInfiniteFactorStaysOutOfTheWeights) {
    NetBuilder builder;
    builder.convolution("conv", builder.input(), 6, 6, {{"kernel_size", 1}});
    builder.add("Sigmoid", "gate", {builder.add("Power", "huge", {"conv"}, {{"scale", INFINITY}})});
    Net net = onDevice(builder.build());
    net.setInput(randomTensor({1, 6, 3, 3}));
    const cv::Mat gates = net.forward();
    EXPECT_TRUE(std::all_of(gates.begin<float>(), gates.end<float>(), [](float x) { return x == 0 || x == 1; }));
}

std::string pointwise(NetBuilder& builder, const std::string& name, const std::string& input, int channels,
                      int columns) {
    return builder.convolution(name, input, channels, columns, {{"kernel_size", 1}});
}

TEST(Fusion, SlicesThatMeetAgainInAConcatCostNoCopy) {
    for (const auto& [parts, launches] : {std::pair(Names{"halves", outputOf("halves", 1), "unit"}, 3),
                                          {Names{outputOf("halves", 1), "halves", "unit"}, 5}}) {
        NetBuilder builder;
        builder.add("Slice", "halves", {pointwise(builder, "first", builder.input(), 3, 16)}, {{"axis", 1}});
        pointwise(builder, "unit", outputOf("halves", 1), 8, 8);
        pointwise(builder, "last", builder.add("Concat", "all", parts, {{"axis", 1}}), 24, 1);
        EXPECT_LE(launchesOf(builder, {randomTensor({2, 3, 5, 7})}), launches);
    }
}

TEST(Fusion, BoxesFromTheirEdgesAreALaunchForEachPart) {
    NetBuilder builder;
    const Parameters difference{{"coeff", reals({1, -1})}};
    builder.add("Eltwise", "low", {builder.input("centres"), builder.input("before")}, difference);
    builder.add("Eltwise", "high", {"centres", builder.input("after")});
    builder.add("Power", "middle", {builder.add("Eltwise", "both", {"low", "high"})}, {{"scale", 0.5}});
    builder.add("Eltwise", "size", {"high", "low"}, difference);
    builder.add("Power", "scaled", {builder.add("Concat", "boxes", {"middle", "size"}, {{"axis", 1}})}, {{"scale", 8}});
    builder.add("Permute", "turned", {"scaled"}, {{"order", ints({0, 1, 3, 2})}});
    const Blobs inputs{randomTensor(image), randomTensor(image, 2), randomTensor(image, 3)};
    EXPECT_EQ(launchesOf(builder, inputs), 2);
    EXPECT_GT(launchesOf(builder, inputs, Accuracy::Fp32, {"low", "boxes", "turned"}), 2);
}

TEST(Fusion, AShortcutSharesALaunchWithItsBlock) {
    NetBuilder builder;
    builder.add("ReLU", "narrow", {pointwise(builder, "in", pointwise(builder, "x", builder.input(), 3, 8), 8, 4)});
    builder.convolution("filtered", "narrow", 4, 4, {{"kernel_size", 3}, {"pad", 1}, {"group", 4}});
    builder.add("Eltwise", "sum",
                {pointwise(builder, "shortcut", "x", 8, 8), pointwise(builder, "out", "filtered", 4, 8)});
    pointwise(builder, "last", "sum", 8, 1);
    EXPECT_LE(launchesOf(builder, {randomTensor({2, 3, 5, 7})}), 5);
}

TEST(Fusion, PatchesAreEmbeddedAtAnySize) {
    NetBuilder builder;
    builder.convolution("patches", builder.input(), 3, 8,
                        {{"kernel_h", 8}, {"kernel_w", 9}, {"stride_h", 8}, {"stride_w", 9}});
    expectMatches(builder, {randomTensor({2, 3, 16, 27})});
    expectMatches(builder, {randomTensor({1, 3, 21, 20})});
}

//! Gives the device a GPU's plans.
class OnAGpu : public testing::Test {
protected:
    void SetUp() override { support::setVariable("OPENCV_OCL4DNN_PROFILE", "haswell"); }
    void TearDown() override { support::setVariable("OPENCV_OCL4DNN_PROFILE", nullptr); }
};

TEST_F(OnAGpu, SqueezeAndExcitationIsTwoLaunches) {
    NetBuilder builder;
    pointwise(builder, "x", builder.input(), 3, 40);
    builder.add("Pooling", "mean", {"x"}, {{"pool", "ave"}, {"global_pooling", true}});
    builder.add("Swish", "hidden", {builder.innerProduct("squeezed", "mean", 40, 6)});
    builder.add("Sigmoid", "gates", {builder.innerProduct("excited", "hidden", 6, 40)});
    pointwise(builder, "last", builder.add("Scale", "gated", {"x", "gates"}, {{"axis", 0}}), 40, 1);
    const cv::Mat input = randomTensor({2, 3, 9, 7}, 1, 0, 2);
    EXPECT_EQ(launchesOf(builder, {input}), 4);
    EXPECT_EQ(launchesOf(builder, {input}, Accuracy::Fp32, {"gates", "last"}), 5);
}

TEST_F(OnAGpu, PoolingBeforeANarrowPointwiseConvolutionCostsNoLaunch) {
    NetBuilder builder;
    builder.add("AbsVal", "size", {builder.convolution("x", builder.input(), 3, 16, {{"kernel_size", 3}})});
    builder.add("Power", "negated", {"size"}, {{"scale", -1}});
    builder.add("Pooling", "pooled", {"negated"}, {{"kernel_size", 3}, {"stride", 2}, {"pad", 1}, {"pool", "max"}});
    pointwise(builder, "last", "pooled", 16, 1);
    const cv::Mat input = randomTensor({2, 3, 16, 13});
    EXPECT_EQ(launchesOf(builder, {input}), 2);
    EXPECT_EQ(launchesOf(builder, {input}, Accuracy::Fp32, {"last", "pooled"}), 4);
}

TEST_F(OnAGpu, PoolingOfPairsAfterAConvolutionCostsNoLaunch) {
    NetBuilder builder;
    builder.convolution("x", builder.input(), 16, 32, {{"kernel_size", 3}, {"pad", 1}});
    builder.add("ReLU", "positive", {"x"}, {{"negative_slope", -0.5}});
    builder.add("Pooling", "pooled", {"positive"}, {{"kernel_size", 2}, {"stride", 2}, {"pool", "max"}});
    pointwise(builder, "last", builder.add("TanH", "bent", {"pooled"}), 32, 1);
    // On a larger picture, a tile that cannot pool would gain more than the pooling costs.
    const cv::Mat input = randomTensor({2, 16, 13, 10});
    EXPECT_EQ(launchesOf(builder, {input}), 3);
    EXPECT_EQ(launchesOf(builder, {input}, Accuracy::Fp32, {"last", "positive"}), 5);
}

TEST(Reduce, TheMeanOfAnEvenPictureKeepsItsDigits) {
    NetBuilder builder;
    builder.add("Pooling", "mean", {builder.input()}, {{"pool", "ave"}, {"global_pooling", true}});
    Net net = onDevice(builder.build());
    net.setInput(cv::Mat(Shape{1, 1, 400, 400}, CV_32F, cv::Scalar(1.1)));
    EXPECT_NEAR(*net.forward().ptr<float>(), 1.1, 1e-6);
}

TEST(LayerNorm, WithItsScaleAndBiasIsOneLaunch) {
    NetBuilder builder;
    builder.scale("scale", builder.add("MVN", "norm", {builder.input()}, {{"eps", 1e-5}}), 6);
    // With a much larger mean, OpenCV 4.13's own variance loses its digits.
    EXPECT_EQ(launchesOf(builder, {randomTensor(image, 1, 1, 3)}), 1);
}

TEST(LayerNorm, IsRecognisedWhereAModelSpellsItOut) {
    const std::filesystem::path folder = support::sourcePath("testdata/spelt_out");
    EXPECT_EQ(launchesOf((folder / "layer_norm.onnx").string(), randomTensor({1, 8, 8, 8})), 1);
    // The convolution, a copy for the Reshape, the LayerNorm, and a copy into the output's order.
    EXPECT_LE(launchesOf((folder / "convolution_then_layer_norm.onnx").string(), randomTensor({1, 3, 4, 4})), 4);
}

//! An instance normalization of global poolings, which is none if the deviations are raised to another power.
NetBuilder pooledStatistics(double power) {
    const Parameters global{{"pool", "ave"}, {"global_pooling", true}};
    NetBuilder builder;
    builder.convolution("x", builder.input(), 3, 6, {{"kernel_size", 1}});
    builder.add("Power", "negated", {builder.add("Pooling", "mean", {"x"}, global)}, {{"scale", -1}});
    builder.add("Scale", "deviation", {"x", "negated"}, {{"axis", 0}, {"bias_term", true}});
    builder.add("Pooling", "variance", {builder.add("Power", "square", {"deviation"}, {{"power", power}})}, global);
    builder.add("Power", "factor", {"variance"}, {{"shift", 0.01}, {"power", -0.5}});
    builder.convolution("last", builder.add("Scale", "norm", {"deviation", "factor"}, {{"axis", 0}}), 6, 1,
                        {{"kernel_size", 1}});
    return builder;
}

TEST(LayerNorm, IsRecognisedOnlyWhereItIsOne) {
    const cv::Mat input = randomTensor({2, 3, 5, 7});
    EXPECT_EQ(launchesOf(pooledStatistics(2), {input}), 3);
    EXPECT_GT(launchesOf(pooledStatistics(4), {input}), 3);
    EXPECT_GT(launchesOf(pooledStatistics(2), {input}, Accuracy::Fp32, {"variance", "last"}), 3);
}

TEST(Reduce, IsRecognisedWhereAModelSpellsItOut) {
    // Early releases name the axes by their sizes.
    const bool namesAxes = CV_VERSION_MAJOR > 4 || CV_VERSION_MINOR >= 8;
    const Parameters sum =
        namesAxes ? Parameters{{"reduce", "SUM"}, {"axes", ints({1})}}
                  : Parameters{{"reduce", "SUM"}, {"deleted_dims", ints({50})}, {"target_dims", ints({3})}};
    for (const auto& [before, after] : {std::pair("Power", "Sqrt"), {"AbsVal", "TanH"}, {"Exp", "Log"}}) {
        NetBuilder builder;
        builder.add(before, "terms", {builder.input()},
                    before == std::string("Power") ? Parameters{{"power", 2}} : Parameters());
        builder.add(after, "result", {builder.add("Reduce", "sum", {"terms"}, sum)});
        EXPECT_EQ(launchesOf(builder, {randomTensor({3, 50})}), 1) << before;
    }
}

TEST(Fusion, TextDetectorKeepsWithinItsLaunches) {
    if (!support::haveTestData() || !cv::dnn::LayerFactory::isLayerRegistered("DepthToSpace"))
        GTEST_SKIP() << "it needs the test data and a later OpenCV";
    const std::string model = std::string(std::getenv("OCL4DNN_TEST_DATA")) + "/models/ppocr_det/ppocr_v4_det.onnx";
    const int launches = launchesOf(model, randomTensor({1, 3, 160, 160}));
    std::cout << "PP-OCR's detector takes " << launches << " launches\n";
    EXPECT_LE(launches, 80);
}

} // namespace
} // namespace network_test
