// A frame of NaNs or infinities leaves no trace in the Net.
#include "harness.hpp"

#include "support/seeded_networks.hpp"

#include <cfloat>

namespace network_test {
namespace {

// Each element is, with this chance, one of `values`.
cv::Mat spoilt(const cv::Mat& input, const std::vector<float>& values, double chance) {
    cv::Mat result = input.clone();
    cv::RNG random;
    for (float& element : cv::Mat_<float>(result))
        if (random.uniform(0.0, 1.0) < chance)
            element = values[random(values.size())];
    return result;
}

Names kernelsOf(const Net& net) {
    Names kernels;
    for (const engine::StepReport& step : engine::report(net).steps)
        kernels.push_back(step.kernel);
    return kernels;
}

void expectNoTrace(const NetBuilder& builder, const Shape& shape) {
    // Halves hold these values exactly, so a window has the same maximum in either precision.
    cv::Mat input;
    randomTensor(shape).convertTo(input, CV_16F);
    input.convertTo(input, CV_32F);
    const Blobs wildFrames{spoilt(input, {NAN}, 1), spoilt(input, {INFINITY}, 1), spoilt(input, {-INFINITY}, 1),
                           spoilt(input, {NAN, INFINITY, -INFINITY}, 0.01)};
    for (const Accuracy accuracy : {Accuracy::Fp32, Accuracy::Fp16}) {
        SCOPED_TRACE(accuracy == Accuracy::Fp16 ? "FP16" : "FP32");
        Net net = onDevice(builder.build(), accuracy);
        expectFrameMatches(net, builder, {input}, {}, accuracy);
        const cv::Mat first = net.forward().clone();
        const Names kernels = kernelsOf(net);
        for (const cv::Mat& wild : wildFrames) {
            net.setInput(wild);
            net.forward();
            net.setInput(input);
            const cv::Mat next = net.forward();
            EXPECT_TRUE(std::equal(first.datastart, first.dataend, next.data));
            EXPECT_TRUE(ranOnDevice(net, accuracy));
            EXPECT_EQ(kernelsOf(net), kernels);
        }
    }
}

// An infinity becomes the largest float here, which no half holds.
NetBuilder clippedBelow() {
    NetBuilder builder;
    builder.add("ReLU6", "clip", {builder.input()}, {{"min_value", 0.0}, {"max_value", FLT_MAX}});
    builder.add("Pooling", "pool", {"clip"}, {{"pool", "max"}, {"kernel_size", 2}, {"stride", 2}});
    return builder;
}

TEST(NonFiniteFrame, InAnSsd) {
    expectNoTrace(support::smallMobileNetSsd(), {2, 3, 64, 64});
}

TEST(NonFiniteFrame, InAYoloHead) {
    NetBuilder builder;
    builder.convolution("conv", builder.input(), 3, 16, {{"kernel_size", 1}});
    builder.add("Permute", "cells", {"conv"}, {{"order", ints({0, 2, 3, 1})}});
    builder.add("Region", "region", {"cells"},
                {{"anchors", 2}, {"classes", 3}, {"logistic", true}, {"thresh", 0.0}, {"nms_threshold", 0.9}},
                {randomTensor({1, 4}, 1, 1, 3)});
    expectNoTrace(builder, {1, 3, 7, 9});
}

TEST(NonFiniteFrame, InUnpooling) {
    NetBuilder builder;
    builder.add("Pooling", "pool", {builder.input()}, {{"pool", "max"}, {"kernel_size", 2}, {"stride", 2}});
    builder.add("MaxUnpool", "unpool", {"pool", outputOf("pool", 1)},
                {{"pool_k_h", 2},
                 {"pool_k_w", 2},
                 {"pool_stride_h", 2},
                 {"pool_stride_w", 2},
                 {"pool_pad_h", 0},
                 {"pool_pad_w", 0}});
    expectNoTrace(builder, {1, 6, 8, 10});
}

TEST(NonFiniteFrame, WhereItOverflowsAHalf) {
    expectNoTrace(clippedBelow(), {1, 4, 10, 10});
}

TEST(NonFiniteFrame, ThatOverflowsAHalfRunsInFp32AndSaysSo) {
    const NetBuilder builder = clippedBelow();
    cv::Mat input = randomTensor({1, 4, 10, 10});
    input.ptr<float>()[0] = INFINITY;
    input.ptr<float>()[2] = 1e6;
    Net net = onDevice(builder.build(), Accuracy::Fp16);
    for (int frame = 0; frame < 2; ++frame) {
        net.setInput(input);
        EXPECT_EQ(net.forward().ptr<float>()[1], 1e6);
        EXPECT_EQ(engine::report(net).precision, engine::PRECISION_FP32);
        EXPECT_NE(engine::report(net).fallbackReasons.at(0).find("this frame"), std::string::npos);
    }
    expectFrameMatches(net, builder, {randomTensor({1, 4, 10, 10})}, {}, Accuracy::Fp16);
}

} // namespace
} // namespace network_test
