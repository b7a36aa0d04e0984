// Stock layers that are left to the CPU, Nets that OpenCV has already fused, and Nets that we cannot take.
#include "harness.hpp"
#include "support/opencv_version.hpp"

#include <opencv2/dnn/all_layers.hpp>

namespace network_test {
namespace {

const Shape image{2, 6, 5, 7};

std::string reasonsFor(const Net& net, const std::string& layer) {
    for (const engine::StepReport& step : engine::report(net).steps)
        if (step.kernel == "cpu" && step.layers == Names{layer})
            return testing::PrintToString(step.fallbackReasons);
    return "";
}

void expectFallback(const NetBuilder& builder, const Blobs& inputs, const std::string& reason) {
    SCOPED_TRACE(builder.describe());
    const auto run = [&](Net net) {
        for (size_t i = 0; i < inputs.size(); ++i)
            net.setInput(inputs[i], builder.inputNames()[i]);
        return net.forward();
    };
    const Net net = withCpuFallback(builder.build());
    EXPECT_TRUE(matches(cpuAnswer(builder, inputs).compare({run(net)})));
    EXPECT_TRUE(ranOnDevice(net, Accuracy::Fp32, {"layer"}));
    EXPECT_PRED_FORMAT2(testing::IsSubstring, reason, reasonsFor(net, "layer"));
    EXPECT_THROW(run(onDevice(builder.build())), cv::Exception);
}

//! One of OpenCV's layers, under a name that the engine will never know.
std::string typeWithoutAKernel() {
    static const std::string type = [] {
        cv::dnn::LayerFactory::registerLayer("RunningTotal",
                                             [](cv::dnn::LayerParams& parameters) -> cv::Ptr<cv::dnn::Layer> {
                                                 return cv::dnn::CumSumLayer::create(parameters);
                                             });
        return "RunningTotal";
    }();
    return type;
}

NetBuilder betweenConvolutions(const std::string& type, const Parameters& parameters) {
    NetBuilder builder;
    builder.convolution("before", builder.input(), 6, 6, {{"kernel_size", 1}});
    builder.convolution("after", builder.add(type, "layer", {"before"}, parameters), 6, 6, {{"kernel_size", 1}});
    builder.add("Eltwise", "sum", {"after", "before"});
    return builder;
}

TEST(Fallback, TypeWithoutAKernel) {
    expectFallback(betweenConvolutions(typeWithoutAKernel(), {{"axis", 3}}), {randomTensor(image)},
                   typeWithoutAKernel());
}

//! Adds the width that it was last asked about. Layers that people write often remember their shapes like this.
struct AddWidth : cv::dnn::Layer {
    using Layer::Layer;
    using Shapes = std::vector<support::StockShape>;

    bool getMemoryShapes(const Shapes& from, int /*count*/, Shapes& to, Shapes& /*internals*/) const override {
        width = from[0].back();
        to = from;
        return false;
    }

    void forward(cv::InputArrayOfArrays from, cv::OutputArrayOfArrays to,
                 cv::OutputArrayOfArrays /*internals*/) override {
        cv::add(from.getMat(0), width, to.getMat(0));
    }

    mutable int width = 0;
};

TEST(Fallback, CustomLayerThatRemembersItsShapes) {
    cv::dnn::LayerFactory::registerLayer("AddWidth", [](cv::dnn::LayerParams& parameters) -> cv::Ptr<cv::dnn::Layer> {
        return cv::makePtr<AddWidth>(parameters);
    });
    NetBuilder builder;
    builder.add("AddWidth", "layer", {builder.input()});
    Net net = withCpuFallback(builder.build());
    for (const int width : {5, 9, 5}) {
        net.setInput(cv::Mat(Shape{1, 2, 3, width}, CV_32F, cv::Scalar(0)));
        EXPECT_EQ(*net.forward().ptr<float>(), width);
    }
}

TEST(Fallback, ParameterThatWeDoNotKnow) {
    expectFallback(betweenConvolutions("Softmax", {{"temperature", 2.0}}), {randomTensor(image)}, "'temperature'");
}

TEST(Fallback, FormWithoutAKernel) {
    NetBuilder lastIndex;
    lastIndex.add("Arg", "layer", {lastIndex.input()}, {{"op", "max"}, {"axis", 1}, {"select_last_index", 1}});
    expectFallback(lastIndex, {randomTensor(image)}, "select_last_index");

    NetBuilder volume;
    volume.add("Pooling", "layer", {volume.input()}, {{"pool", "ave"}, {"kernel_size", ints({2, 2, 2})}});
    expectFallback(volume, {randomTensor({1, 2, 3, 4, 5})}, "three spatial axes");
}

//! Each of OpenCV's fusions. The unknown parameter sends the layers that absorb others to the CPU.
NetBuilder fusible(const Parameters& absorbing) {
    NetBuilder builder;
    builder.convolution("conv", builder.input(), 6, 6, absorbing.with({{"kernel_size", 1}}));
    builder.add("ReLU", "relu", {builder.scale("scale", builder.batchNorm("bn", "conv", 6), 6)});
    builder.add("Deconvolution", "deconv", {"relu"},
                absorbing.with({{"kernel_size", 3}, {"pad", 1}, {"num_output", 6}}),
                {builder.normal({6, 6, 3, 3}, 0.2), builder.normal({1, 6}, 1)});
    builder.add("Eltwise", "sum", {builder.scale("deconv_scale", "deconv", 6), "data"}, absorbing);
    builder.add("MVN", "mvn", {builder.add("TanH", "tanh", {"sum"})}, absorbing);
    builder.add(typeWithoutAKernel(), "running", {builder.batchNorm("mvn_bn", "mvn", 6)}, {{"axis", 3}});
    builder.add("Concat", "joined", {"running", builder.convolution("side", "data", 6, 5, {{"kernel_size", 1}})});
    builder.add("Sigmoid", "sigmoid", {builder.innerProduct("product", "joined", 7, 9, absorbing.with({{"axis", 3}}))});
    return builder;
}

TEST(Fallback, NetThatWasFusedOnTheCpu) {
    const cv::Mat input = randomTensor({1, 6, 5, 7});
    const Names layers{"conv", "deconv", "sum", "mvn", "product", "sigmoid"};
    for (const Parameters& absorbing : {Parameters(), Parameters{{"unheard_of", 1}}}) {
        Net used = fusible(absorbing).build();
        used.setInput(input);
        const cv::Mat fused = used.forward().clone();

        Net net = withCpuFallback(used);
        EXPECT_TRUE(matches(net.forward(), fused));
        EXPECT_EQ(reasonsFor(net, "deconv").empty(), !absorbing.has("unheard_of"));
        for (const cv::Mat& frame : {input, randomTensor({2, 6, 3, 7})}) {
            net.setInput(frame);
            EXPECT_TRUE(matches(cpuAnswer(fusible(absorbing), {frame}, layers).compare(forward(net, layers))));
        }
        EXPECT_TRUE(matches(used.forward(), fused));
    }
}

Net quantized() {
    NetBuilder builder;
    const Parameters rounding{{"scales", 0.05}, {"zeropoints", 0}};
    builder.add("Quantize", "quantize", {builder.input()}, rounding);
    builder.add("Dequantize", "dequantize", {"quantize"}, rounding);
    Net net;
    for (const auto& [name, depth] : {std::pair{"quantize", CV_8S}, {"dequantize", CV_32F}})
        net.addLayerToPrev(name, builder.layer(name).type, depth, builder.layer(name));
    return net;
}

TEST(Fallback, Int8NetStaysOnTheCpuAndSaysWhy) {
    Net stock = quantized();
    stock.setInput(randomTensor(image));
    Net net = quantized();
    EXPECT_THROW(onDevice(net), cv::Exception);

    testing::internal::CaptureStderr();
    net = withCpuFallback(net);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "'quantize' is quantized to int8",
                        testing::internal::GetCapturedStderr());
    net.setInput(randomTensor(image));
    EXPECT_TRUE(matches(net.forward(), stock.forward()));
}

} // namespace
} // namespace network_test
