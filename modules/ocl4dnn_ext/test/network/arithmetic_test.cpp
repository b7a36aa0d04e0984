// Activations, broadcasting, statistics and reductions.
#include "harness.hpp"

namespace network_test {
namespace {

const Shape image{2, 6, 5, 7};

struct ActivationCase {
    const char* type;
    Parameters parameters;
    double low = -4;
    double high = 4;
};

TEST(Activation, EveryType) {
    std::vector<ActivationCase> cases{{"ELU", {{"alpha", 0.7}}},
                                      {"Celu", {{"alpha", 2.0}}},
                                      {"Selu", {{"alpha", 2.0}, {"gamma", 3.0}}},
                                      {"Exp", {{"base", 2.0}, {"scale", 0.5}, {"shift", -1.0}}},
                                      {"HardSigmoid", {{"alpha", 0.3}, {"beta", 0.6}}},
                                      {"ThresholdedRelu", {{"alpha", 0.5}}},
                                      {"Shrink", {{"lambd", 1.5}, {"bias", 0.5}}},
                                      {"Dropout", {{"scale_train", false}, {"dropout_ratio", 0.3}}},
                                      {"Mish", {}, -30, 30},
                                      {"Acosh", {}, 1, 9}};
    for (const char* type : {"AbsVal", "Asinh", "Atan", "BNLL", "Ceil", "Cos", "Cosh", "Erf", "Exp", "Floor",
                             "HardSwish", "Round", "Sign", "Sin", "Sinh", "Softplus", "Softsign", "Swish", "TanH"})
        cases.push_back({type});
    for (const char* type : {"Acos", "Asin", "Atanh", "Tan"})
        cases.push_back({type, {}, -0.9, 0.9});
    for (const char* type : {"Log", "Reciprocal", "Sqrt"})
        cases.push_back({type, {}, 0.1, 9});
    // OpenCV 5 negates booleans alone.
    if (CV_VERSION_MAJOR < 5)
        cases.push_back({"Not"});
    for (const ActivationCase& each : cases) {
        NetBuilder builder;
        builder.add(each.type, "layer", {builder.input()}, each.parameters);
        expectMatches(builder, {randomTensor({2, 3, 10, 7}, 1, each.low, each.high)});
    }
}

TEST(Activation, FusesIntoAConvolution) {
    for (const char* type : {"Mish", "Swish", "HardSwish", "PReLU"}) {
        NetBuilder builder;
        builder.convolution("conv", builder.input(), 3, 6, {{"kernel_size", 3}});
        builder.add(type, "layer", {"conv"}, {}, type == std::string("PReLU") ? Blobs{randomTensor({6})} : Blobs{});
        builder.convolution("last", "layer", 6, 1, {{"kernel_size", 1}});
        Net net = onDevice(builder.build());
        expectFrameMatches(net, builder, {randomTensor({2, 3, 5, 7}, 1, -3, 3)});
        EXPECT_EQ(engine::report(net).launches, 2) << type;
    }
}

// ONNX files spell these three out.
TEST(Activation, GatedProductFusesUnlessItsGateIsWanted) {
    const Parameters sixth{{"alpha", 1.0 / 6}, {"beta", 0.5}};
    for (const Names& gates : {Names{"Sigmoid"}, Names{"HardSigmoid"}, Names{"Softplus", "TanH"}}) {
        NetBuilder builder;
        std::string gate = builder.convolution("conv", builder.input(), 3, 6, {{"kernel_size", 3}});
        for (const std::string& type : gates)
            gate = builder.add(type, type, {gate}, type == "HardSigmoid" ? sixth : Parameters());
        builder.add("Eltwise", "gated", gates.size() == 1 ? Names{"conv", gate} : Names{gate, "conv"},
                    {{"operation", "prod"}});
        builder.convolution("last", "gated", 6, 1, {{"kernel_size", 1}});
        const cv::Mat input = randomTensor({2, 3, 5, 7}, 1, -3, 3);
        Net net = onDevice(builder.build());
        expectFrameMatches(net, builder, {input});
        EXPECT_EQ(engine::report(net).launches, 2) << gate;
        expectFrameMatches(net, builder, {input}, {gates.front(), "last"});
        if (gate == "HardSigmoid") {
            builder.layer(gate).set("alpha", 0.2);
            expectMatches(builder, {input});
        }
    }
}

TEST(Activation, NegativeSlopes) {
    expectLayerMatches("PReLU", {}, image, {randomTensor({6})});
    expectLayerMatches("ChannelsPReLU", {}, image, {randomTensor({1})});
}

TEST(Broadcast, ScaleAlongAnyAxes) {
    for (const auto& [axis, shape] : {std::pair{0, Shape{2}}, {1, {6, 5}}, {2, {5, 7}}, {3, {7}}})
        expectLayerMatches("Scale", {{"axis", axis}, {"bias_term", true}}, image,
                           {randomTensor(shape, 1), randomTensor(shape, 2)});
    expectLayerMatches("Shift", {}, image, {randomTensor(image, 3)});
}

TEST(Broadcast, ShiftTreatsEachImageOfABatchAlike) {
    NetBuilder builder;
    builder.add("Shift", "shift", {builder.input()}, {}, {randomTensor({3})});
    Net net = onDevice(builder.build());
    const cv::Mat picture = randomTensor({1, 3, 5, 7});
    const Reference answer = cpuAnswer(builder, {picture});
    for (const size_t batch : {2, 3}) {
        net.setInput(support::joinBlobs(Blobs(batch, picture)));
        EXPECT_TRUE(matches(support::joinReferences(std::vector(batch, answer)).compare({net.forward()})));
    }
}

TEST(Broadcast, SqueezeAndExcitation) {
    for (const Parameters& parameters :
         std::vector<Parameters>{{{"axis", 0}}, {{"axis", 0}, {"bias_term", true}}, {{"operation", "prod"}}}) {
        NetBuilder builder;
        builder.convolution("conv", builder.input(), 6, 6, {{"kernel_size", 1}});
        builder.add("Pooling", "mean", {"conv"}, {{"pool", "ave"}, {"global_pooling", true}});
        builder.add(parameters.has("axis") ? "Scale" : "Eltwise", "excited", {"conv", "mean"}, parameters);
        expectMatches(builder, {randomTensor(image)});
    }
}

TEST(Broadcast, EltwiseOverUnequalChannels) {
    for (const auto& [mode, channels] : {std::pair{"input_0", 5}, {"input_0_truncate", 9}, {"max_input_channels", 9}}) {
        NetBuilder builder;
        builder.convolution("conv", builder.input(), 6, channels, {{"kernel_size", 1}});
        builder.add("Eltwise", "sum", {"data", "conv"}, {{"output_channels_mode", mode}});
        expectMatches(builder, {randomTensor(image)});
    }
}

TEST(Broadcast, QuotientAndMinimumWithAConst) {
    for (const char* operation : {"div", "min"}) {
        NetBuilder builder;
        builder.convolution("conv", builder.input(), 6, 6, {{"kernel_size", 1}});
        builder.add("Const", "constant", {}, {}, {randomTensor(image, 2, 0.5, 2)});
        builder.add("Eltwise", "result", {"conv", "constant"}, {{"operation", operation}});
        expectMatches(builder, {randomTensor(image)});
    }
}

TEST(LocalResponse, AcrossAndWithinChannels) {
    for (const char* region : {"ACROSS_CHANNELS", "WITHIN_CHANNEL"})
        for (const int size : {1, 3, 5}) {
            const Parameters parameters{{"norm_region", region}, {"local_size", size}, {"alpha", 0.8}};
            expectLayerMatches("LRN", parameters, image);
            expectLayerMatches("LRN", parameters.with({{"norm_by_size", false}, {"bias", 2.0}, {"beta", 0.5}}), image);
        }
}

TEST(LocalResponse, KeepsHalvesOnLargeValues) {
    NetBuilder builder;
    builder.add("LRN", "lrn", {builder.input()}, {{"alpha", 1e-4}});
    expectMatches(builder, {randomTensor(image, 1, 0, 3000)}, Accuracy::Fp16);
}

TEST(MeanVariance, OverChannelsOrImages) {
    for (const bool acrossChannels : {false, true})
        for (const bool normalizesVariance : {false, true}) {
            const Parameters parameters{{"across_channels", acrossChannels},
                                        {"normalize_variance", normalizesVariance}};
            expectLayerMatches("MVN", parameters, image);
            expectLayerMatches("MVN", parameters.with({{"eps", 0.5}}), {2, 6, 1, 1});
        }
}

TEST(MeanVariance, KeepsItsAccuracyOnSmallAndOffsetValues) {
    NetBuilder builder;
    builder.add("MVN", "mvn", {builder.input()});
    expectMatches(builder, {randomTensor(image, 1, -2e-4, 2e-4)}, Accuracy::Fp16);
    // Later releases of OpenCV lose digits to an offset, so the CPU is not given it.
    Net net = onDevice(builder.build());
    net.setInput(randomTensor(image) + 50);
    EXPECT_TRUE(matches(cpuAnswer(builder, {randomTensor(image)}).compare({net.forward()})));
}

TEST(Reduce, EveryMethod) {
    // OpenCV 4.6 reduces the last axes, and is only told how many.
    constexpr bool takesAxes = CV_VERSION_MAJOR > 4 || CV_VERSION_MINOR >= 8;
    const std::vector<Parameters> choices =
        takesAxes ? std::vector<Parameters>{{{"axes", ints({2, 3})}},
                                            {{"axes", ints({1})}, {"keepdims", false}},
                                            {{"axes", ints({0, -2})}}}
                  : std::vector<Parameters>{{{"deleted_dims", ints({7})}}, {{"deleted_dims", ints({6, 5, 7})}}};
    for (const char* method :
         {"sum", takesAxes ? "mean" : "ave", "max", "min", "l1", "l2", "sum_square", "log_sum", "log_sum_exp"})
        for (const Parameters& axes : choices) {
            NetBuilder builder;
            builder.convolution("conv", builder.input(), 6, 6, {{"kernel_size", 1}});
            builder.layer("conv").blobs[1] += 2;
            builder.add("Reduce", "reduced", {"conv"}, axes.with({{"reduce", method}}));
            expectMatches(builder, {randomTensor(image)});
        }
}

TEST(Arg, GivesAnIndexWhereNothingIsFinite) {
    for (const char* operation : {"max", "min"}) {
        NetBuilder builder;
        builder.add("Arg", "arg", {builder.input()}, {{"op", operation}, {"axis", 1}});
        for (const float value : {NAN, INFINITY, -INFINITY})
            expectMatches(builder, {cv::Mat(image, CV_32F, cv::Scalar(value))});
    }
}

TEST(Arg, FindsTheFirstExtreme) {
    cv::Mat ties;
    randomTensor(image, 1, -2, 2).convertTo(ties, CV_8S);
    ties.convertTo(ties, CV_32F);
    for (const char* operation : {"max", "min"})
        for (const int axis : {0, 1, -1}) {
            NetBuilder builder;
            builder.add("Arg", "arg", {builder.input()}, {{"op", operation}, {"axis", axis}, {"keepdims", axis & 1}});
            expectMatches(builder, {ties});
        }
}

} // namespace
} // namespace network_test
