// Each layer over odd sizes and its parameters, and the limits of each precision.
#include "harness.hpp"

#include <algorithm>

namespace network_test {
namespace {

const std::vector<Shape>& oddShapes() {
    static const std::vector<Shape> shapes{{1, 1, 1, 1}, {2, 3, 5, 7}, {1, 16, 9, 4}, {3, 37, 6, 11}};
    return shapes;
}

//! Tests the layer on the Net's input, and after a convolution, where it meets the engine's layout and fusions.
void sweep(const std::string& type, const Parameters& parameters, const Shape& shape, const Blobs& blobs = {},
           double low = -4, double high = 4) {
    NetBuilder alone;
    alone.add(type, "layer", {alone.input()}, parameters, blobs);
    expectMatches(alone, {randomTensor(shape, 1, low, high)});

    NetBuilder inside;
    inside.convolution("conv", inside.input(), shape[1], shape[1], {{"kernel_size", 1}, {"bias_term", low < 0}});
    if (low >= 0)
        inside.layer("conv").blobs[0] = cv::abs(inside.layer("conv").blobs[0]);
    inside.add(type, "layer", {"conv"}, parameters, blobs);
    expectMatches(inside, {randomTensor(shape, 2, low, high)});
    // With fewer channels the convolution alone would double the programs.
    if (shape[1] > 4)
        expectMatches(inside, {randomTensor(shape, 2, low, high)}, Accuracy::Fp16);
}

Parameters window(int size, int stride = 1, int pad = 0) {
    return {{"kernel_size", size}, {"stride", stride}, {"pad", pad}};
}

Parameters samePadding(int size, int stride) {
    return {{"kernel_size", size}, {"stride", stride}, {"pad_mode", "SAME"}};
}

Parameters oblong() {
    return {{"kernel_h", 2}, {"kernel_w", 5}, {"stride_h", 1}, {"stride_w", 3}, {"pad_h", 1}, {"pad_w", 2}};
}

void checkConvolution(const Shape& shape, int outputs, const Parameters& parameters) {
    NetBuilder builder;
    builder.convolution("conv", builder.input(), shape[1], outputs, parameters);
    for (const Accuracy accuracy : {Accuracy::Fp32, Accuracy::Fp16})
        expectMatches(builder, {randomTensor(shape)}, accuracy);
}

std::vector<Parameters> convolutionWindows() {
    return {window(1),
            window(1, 2),
            window(1, 1, 1),
            window(3),
            window(3, 1, 1),
            window(3, 2, 1),
            window(4, 1, 1),
            window(5, 3, 2),
            window(7, 2, 3),
            samePadding(3, 2),
            samePadding(2, 1),
            oblong(),
            window(3, 1, 6).with({{"dilation", 6}}),
            window(3, 2, 1).with({{"dilation", 2}, {"bias_term", false}}),
            {{"kernel_size", 3}, {"stride", 2}, {"pad_mode", "VALID"}}};
}

TEST(Convolution, Windows) {
    for (const Parameters& parameters : convolutionWindows()) {
        checkConvolution({2, 3, 14, 11}, 10, parameters);
        checkConvolution({1, 16, 9, 12}, 24, parameters);
    }
}

TEST(Convolution, ChannelCounts) {
    for (const auto& [inputs, outputs] : {std::pair{1, 1}, {2, 33}, {5, 3}, {17, 63}, {64, 1}, {130, 126}})
        for (const Parameters& parameters : {window(1), window(3, 1, 1)})
            checkConvolution({2, inputs, 7, 5}, outputs, parameters);
}

TEST(Convolution, DeepReductionsOnTinyMaps) {
    checkConvolution({1, 1021, 1, 1}, 19, window(1));
    checkConvolution({1, 256, 3, 3}, 84, window(3));
    checkConvolution({3, 128, 2, 1}, 16, window(3, 2, 1));
}

TEST(Convolution, Groups) {
    for (const auto& [groups, inputs, outputs] : {std::tuple{2, 6, 10}, {3, 24, 48}, {5, 5, 15}, {4, 16, 4}})
        for (const Parameters& parameters : {window(1), window(3, 2, 1)})
            checkConvolution({2, inputs, 9, 7}, outputs, parameters.with({{"group", groups}}));
}

TEST(Convolution, Depthwise) {
    // Each window is a program of its own, so they take turns at the two channel counts.
    int channels = 7;
    for (const Parameters& parameters : convolutionWindows()) {
        NetBuilder builder;
        builder.convolution("conv", builder.input(), channels, channels, parameters.with({{"group", channels}}));
        expectMatches(builder, {randomTensor({2, channels, 10, 13})});
        channels = channels == 7 ? 32 : 7;
    }
}

TEST(Layer, Activations) {
    for (const Shape& shape : oddShapes()) {
        sweep("ReLU", {}, shape);
        sweep("ReLU", {{"negative_slope", 0.1}}, shape);
        sweep("ReLU6", {}, shape, {}, -8, 8);
        sweep("ReLU6", {{"min_value", -1.5}, {"max_value", 0.5}}, shape);
        sweep("Sigmoid", {}, shape);
        sweep("Power", {{"scale", -0.5}, {"shift", 2.0}}, shape);
        sweep("Power", {{"power", 2.0}, {"scale", 0.5}, {"shift", -1.0}}, shape);
        sweep("Power", {{"power", 3.0}}, shape);
        sweep("Power", {{"power", -0.75}, {"shift", 1.0}}, shape, {}, 0, 4);
    }
}

TEST(Layer, SigmoidAndSoftmaxOfLargeValues) {
    for (const char* type : {"Sigmoid", "Softmax"}) {
        NetBuilder builder;
        builder.add(type, "layer", {builder.input()});
        expectMatches(builder, {randomTensor({2, 21, 3, 5}, 1, -300, 300)});
    }
}

TEST(Layer, BatchNormAndScale) {
    for (const Shape& shape : oddShapes()) {
        const auto perChannel = [&](uint64_t seed) { return randomTensor({shape[1]}, seed, 0.5, 2); };
        const cv::Mat movingAverageFactor(1, 1, CV_32F, cv::Scalar(3));
        sweep("BatchNorm", {{"eps", 0.01}}, shape, {perChannel(1), perChannel(2), movingAverageFactor});
        sweep("BatchNorm", {{"has_weight", true}, {"has_bias", true}}, shape,
              {perChannel(1), perChannel(2), perChannel(3), perChannel(4)});
        sweep("Scale", {}, shape, {perChannel(1)});
        sweep("Scale", {{"bias_term", true}}, shape, {perChannel(1), perChannel(2)});
        sweep("Scale", {{"bias_term", true}}, shape, {perChannel(1)});
    }
}

TEST(Layer, Pooling) {
    const std::vector<Parameters> windows{
        window(2, 2),
        window(3, 2),
        window(3, 1, 1),
        window(3, 2, 1),
        window(2, 3, 1),
        window(3, 2).with({{"ceil_mode", false}}),
        samePadding(3, 2),
        oblong(),
        {{"global_pooling", true}},
        {{"kernel_size", 3}, {"stride", 2}, {"pad_t", 0}, {"pad_l", 1}, {"pad_b", 1}, {"pad_r", 0}}};
    for (const Parameters& parameters : windows)
        for (const Shape& shape : {Shape{2, 3, 8, 7}, Shape{1, 20, 11, 10}}) {
            sweep("Pooling", parameters.with({{"pool", "max"}}), shape);
            sweep("Pooling", parameters.with({{"pool", "ave"}}), shape);
            sweep("Pooling", parameters.with({{"pool", "ave"}, {"ave_pool_padded_area", false}}), shape);
        }
}

TEST(Layer, Normalize) {
    for (const Shape& shape : oddShapes())
        for (const bool acrossSpatial : {false, true}) {
            const Parameters parameters{{"across_spatial", acrossSpatial}};
            sweep("Normalize", parameters, shape);
            sweep("Normalize", parameters.with({{"eps", 0.5}}), shape, {cv::Mat(1, 1, CV_32F, cv::Scalar(20))});
            // The CPU target has no scale per channel across space.
            if (!acrossSpatial)
                sweep("Normalize", parameters, shape, {randomTensor({shape[1]}, 1, 15, 25)});
        }
}

TEST(Layer, Softmax) {
    for (const Shape& shape : {Shape{2, 3, 5, 7}, Shape{1, 300, 2, 1}})
        for (const int axis : {0, 1, 2, 3, -1}) {
            sweep("Softmax", {{"axis", axis}}, shape);
            sweep("Softmax", {{"axis", axis}, {"log_softmax", true}}, shape);
        }
}

//! The layer goes between two that compute, or else the device might have nothing to do.
void checkRearrangement(const std::string& type, const Parameters& parameters) {
    NetBuilder builder;
    builder.convolution("conv", builder.input(), 3, 6, window(1));
    builder.add(type, "layer", {"conv"}, parameters);
    expectMatches(builder, {randomTensor({2, 3, 5, 7})});
    builder.add("Softmax", "softmax", {"layer"}, {{"axis", 1}});
    expectMatches(builder, {randomTensor({2, 3, 5, 7})});
}

TEST(Layer, PermuteInEveryOrder) {
    std::vector<int> order{0, 1, 2, 3};
    do
        checkRearrangement("Permute", {{"order", ints(order)}});
    while (std::next_permutation(order.begin(), order.end()));
}

TEST(Layer, FlattenAndReshape) {
    for (const auto& [first, last] : {std::pair{1, -1}, {2, 3}, {1, 2}, {0, 1}})
        checkRearrangement("Flatten", {{"axis", first}, {"end_axis", last}});
    for (const Shape& shape :
         std::vector<Shape>{{0, -1}, {0, -1, 21}, {0, 5, 7, 6}, {1, 12, 7, 5}, {0, 2, 3, 5, 7}, {-1, 3}})
        checkRearrangement("Reshape", {{"dim", ints(shape)}});
}

TEST(Layer, Eltwise) {
    const std::vector<Parameters> operations{{{"operation", "sum"}},
                                             {{"operation", "prod"}},
                                             {{"operation", "max"}},
                                             {{"operation", "sum"}, {"coeff", reals({0.5, -2, 3})}}};
    for (const Shape& shape : oddShapes())
        for (const Parameters& parameters : operations) {
            NetBuilder builder;
            builder.convolution("conv", builder.input(), shape[1], shape[1], window(1));
            builder.add("Eltwise", "three", {"data", "conv", builder.input("other")}, parameters);
            builder.add("ReLU", "relu", {"three"});
            if (!parameters.has("coeff"))
                builder.add("Eltwise", "twice", {"relu", "relu"}, parameters);
            expectMatches(builder, {randomTensor(shape, 1), randomTensor(shape, 2)});
            if (shape == oddShapes().back())
                expectMatches(builder, {randomTensor(shape, 1), randomTensor(shape, 2)}, Accuracy::Fp16);
        }
}

TEST(Layer, ConcatOnEveryAxis) {
    for (const Shape& shape : oddShapes())
        for (const int axis : {0, 1, 2, 3, -1}) {
            NetBuilder builder;
            builder.convolution("conv", builder.input(), shape[1], shape[1], window(1));
            builder.add("Concat", "inner", {"conv", builder.input("other"), "conv"}, {{"axis", axis}});
            builder.add("Concat", "outer", {"data", "inner"}, {{"axis", axis}});
            Shape longer = shape;
            longer[(axis + 4) % 4] += 2;
            expectMatches(builder, {randomTensor(shape, 1), randomTensor(longer, 2)});
        }
}

TEST(Layer, PriorBoxFollowsTheInputSize) {
    const Parameters common{{"variance", reals({0.1, 0.1, 0.2, 0.2})}};
    const std::vector<Parameters> variants{
        common.with({{"min_size", 6.0}}),
        common.with({{"min_size", 6.0}, {"max_size", 11.0}, {"aspect_ratio", reals({2, 3})}, {"clip", false}}),
        common.with(
            {{"min_size", reals({4, 9})}, {"aspect_ratio", 2.0}, {"flip", false}, {"step", 3.0}, {"offset", 0.25}}),
        common.with({{"width", reals({3, 8})}, {"height", reals({5, 2})}, {"step_h", 2.0}, {"step_w", 5.0}}),
        {{"min_size", 6.0}, {"variance", 0.3}, {"normalized_bbox", false}, {"clip", false}}};
    for (const Parameters& parameters : variants) {
        NetBuilder builder;
        builder.convolution("conv", builder.input(), 3, 4, window(3, 4, 1));
        builder.add("PriorBox", "priors", {"conv", "data"}, parameters);
        SCOPED_TRACE(builder.describe());
        Net net = onDevice(builder.build());
        for (const Shape& shape : {Shape{1, 3, 16, 16}, Shape{2, 3, 21, 34}, Shape{1, 3, 15, 14}})
            expectFrameMatches(net, builder, {randomTensor(shape)}, {"conv", "priors"});
    }
}

//! Three convolutions without biases, so the output is proportional to the input. They are wide enough for matrix
//! units.
NetBuilder proportionalNetwork() {
    NetBuilder builder;
    builder.convolution("conv1", builder.input(), 64, 64, window(3, 1, 1).with({{"bias_term", false}}));
    builder.add("ReLU", "relu", {"conv1"});
    builder.convolution("conv2", "relu", 64, 128, window(3, 1, 1).with({{"bias_term", false}}));
    builder.convolution("conv3", "conv2", 128, 64, window(1).with({{"bias_term", false}}));
    return builder;
}

TEST(Precision, Fp32KeepsItsAccuracyOverItsRange) {
    const NetBuilder builder = proportionalNetwork();
    Net net = onDevice(builder.build());
    for (const double scale : {1.0, 1e-6, 1e6, 1e-20, 1e20}) {
        const cv::Mat input = randomTensor({1, 64, 38, 38}, 1, -scale, scale);
        net.setInput(input);
        EXPECT_TRUE(matches(net.forward() / scale, cpuAnswer(builder, {input}).outputs[0].blob / scale)) << scale;
        EXPECT_TRUE(ranOnDevice(net));
    }
}

void expectVisibleFallbackToFp32(Net& net, const NetBuilder& builder, const cv::Mat& input) {
    net.setInput(input);
    EXPECT_TRUE(matches(cpuAnswer(builder, {input}).compare({net.forward()})));
    const engine::Report report = engine::report(net);
    EXPECT_EQ(report.precision, engine::PRECISION_FP32);
    EXPECT_FALSE(report.fallbackReasons.empty());
}

TEST(Precision, HalfOverflowInALaterFrameFallsBack) {
    const NetBuilder builder = proportionalNetwork();
    // At 60000 the input fits in a half and the activations do not.
    for (const double scale : {6e4, 1e6}) {
        Net net = onDevice(builder.build(), Accuracy::Fp16);
        expectFrameMatches(net, builder, {randomTensor({1, 64, 5, 5})}, {}, Accuracy::Fp16);
        expectVisibleFallbackToFp32(net, builder, randomTensor({1, 64, 5, 5}, 2, -scale, scale));
    }
}

TEST(Precision, HalfOverflowThatLaterLayersWouldHideFallsBack) {
    NetBuilder builder = proportionalNetwork();
    builder.layer("conv1").blobs[0] *= 1e5;
    builder.layer("conv2").blobs[0] *= 1e-5;
    builder.add("ReLU6", "clamp", {"conv3"});
    Net net = onDevice(builder.build(), Accuracy::Fp16);
    expectVisibleFallbackToFp32(net, builder, randomTensor({1, 64, 5, 5}));
}

TEST(Precision, WeightsBeyondHalfStayRight) {
    NetBuilder builder = proportionalNetwork();
    builder.layer("conv1").blobs[0] *= 1e7;
    const cv::Mat input = randomTensor({1, 64, 5, 5}, 1, -1e-3, 1e-3);
    Net net = onDevice(builder.build(), Accuracy::Fp16);
    net.setInput(input);
    EXPECT_TRUE(matches(cpuAnswer(builder, {input}).compare({net.forward()}, Accuracy::Fp16)));
}

} // namespace
} // namespace network_test
