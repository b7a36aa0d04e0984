#include "harness.hpp"

#include "support/files.hpp"
#include "support/platform.hpp"

#include <algorithm>
#include <cstdlib>

namespace network_test {
namespace {

engine::Precision precisionOf(Accuracy accuracy) {
    return accuracy == Accuracy::Fp16 ? engine::PRECISION_FP16 : engine::PRECISION_FP32;
}

Net accelerated(Net& net, Accuracy accuracy, bool strict) {
    engine::Options options;
    options.precision = precisionOf(accuracy);
    options.strict = strict;
    options.fp16Sampling = false;
    engine::accelerate(net, options);
    return net;
}

bool contains(const Names& names, const std::string& name) {
    return std::find(names.begin(), names.end(), name) != names.end();
}

void setInputs(Net& net, const NetBuilder& builder, const Blobs& inputs) {
    for (size_t i = 0; i < inputs.size(); ++i)
        net.setInput(inputs[i], builder.inputNames().at(i));
}

void printDevice() {
    try {
        const engine::Report report = engine::report(onDevice(smallNetwork().build()));
        std::cout << "Device: " << report.device << ", driver " << report.driver << std::endl;
    } catch (const cv::Exception& error) {
        std::cout << "No device: " << error.err << std::endl;
    }
}

} // namespace

Net onDevice(Net net, Accuracy accuracy) {
    return accelerated(net, accuracy, true);
}

Net sampledInFp16(Net net) {
    engine::Options options;
    options.precision = engine::PRECISION_FP16;
    options.strict = true;
    engine::accelerate(net, options);
    return net;
}

Net withCpuFallback(Net net, Accuracy accuracy) {
    return accelerated(net, accuracy, false);
}

testing::AssertionResult matches(const support::Comparison& comparison) {
    return comparison.matches() ? testing::AssertionSuccess() : testing::AssertionFailure() << comparison.mismatch;
}

testing::AssertionResult matches(const cv::Mat& actual, const cv::Mat& expected, Accuracy accuracy) {
    return matches(support::compareTensors(actual, expected, accuracy));
}

testing::AssertionResult failsSaying(const std::function<void()>& action, const Names& phrases) {
    try {
        action();
    } catch (const cv::Exception& error) {
        for (const std::string& phrase : phrases)
            if (error.err.find(phrase) == std::string::npos)
                return testing::AssertionFailure() << "'" << phrase << "' is not in: " << error.err;
        return testing::AssertionSuccess();
    }
    return testing::AssertionFailure() << "nothing was thrown";
}

testing::AssertionResult ranOnDevice(const Net& net, Accuracy accuracy, const Names& cpuLayers) {
    const engine::Report report = engine::report(net);
    if (report.precision != precisionOf(accuracy) || !report.fallbackReasons.empty())
        return testing::AssertionFailure() << "the Net fell back: " << testing::PrintToString(report.fallbackReasons);
    for (const engine::StepReport& step : report.steps) {
        const bool excused =
            step.kernel == "cpu" && std::all_of(step.layers.begin(), step.layers.end(),
                                                [&](const auto& layer) { return contains(cpuLayers, layer); });
        if (!excused && (step.kernel == "cpu" || !step.fallbackReasons.empty()))
            return testing::AssertionFailure() << testing::PrintToString(step.layers) << " fell back to " << step.kernel
                                               << ": " << testing::PrintToString(step.fallbackReasons);
    }
    if (report.launches == 0 && cpuLayers.empty())
        return testing::AssertionFailure() << "no kernel was launched";
    return testing::AssertionSuccess();
}

Reference cpuAnswer(const NetBuilder& builder, const Blobs& inputs, const Names& layers) {
    Net net = builder.build();
    net.enableFusion(false);
    setInputs(net, builder, inputs);
    return support::cpuReference(net, layers,
                                 builder.detects() ? std::optional(builder.detectionRules()) : std::nullopt);
}

Blobs forward(Net& net, const Names& layers) {
    Blobs outputs;
    net.forward(outputs, layers);
    return outputs;
}

void expectFrameMatches(Net& net, const NetBuilder& builder, const Blobs& inputs, const Names& layers,
                        Accuracy accuracy) {
    const Reference reference = cpuAnswer(builder, inputs, layers);
    setInputs(net, builder, inputs);
    EXPECT_TRUE(matches(reference.compare(forward(net, reference.layers()), accuracy)));
    EXPECT_TRUE(ranOnDevice(net, accuracy));
}

void expectMatches(const NetBuilder& builder, const Blobs& inputs, Accuracy accuracy) {
    SCOPED_TRACE(testing::Message() << "input [" << inputs.front().size << "], "
                                    << (accuracy == Accuracy::Fp16 ? "FP16\n" : "FP32\n") << builder.describe());
    Net net = onDevice(builder.build(), accuracy);
    EXPECT_NO_THROW(expectFrameMatches(net, builder, inputs, {}, accuracy));
}

void expectLayerMatches(const std::string& type, const Parameters& parameters, const Shape& shape, const Blobs& blobs) {
    for (const bool followsConvolution : {false, true}) {
        NetBuilder builder;
        builder.convolution("conv", builder.input(), shape[1], shape[1], {{"kernel_size", 1}});
        builder.add(type, "layer", {followsConvolution ? "conv" : "data"}, parameters, blobs);
        expectMatches(builder, {randomTensor(shape, 1, -2, 2)});
    }
}

NetBuilder smallNetwork() {
    NetBuilder builder;
    builder.convolution("conv1", builder.input(), 3, 8, {{"kernel_size", 3}, {"pad", 1}});
    builder.add("ReLU", "relu1", {builder.scale("scale1", builder.batchNorm("bn1", "conv1", 8), 8)});
    builder.add("Pooling", "pool", {"relu1"}, {{"pool", "max"}, {"kernel_size", 2}, {"stride", 2}});
    builder.convolution("left", "pool", 8, 4, {{"kernel_size", 1}});
    builder.convolution("right", "pool", 8, 6, {{"kernel_size", 1}});
    return builder;
}

} // namespace network_test

int main(int count, char** arguments) {
    testing::InitGoogleTest(&count, arguments);
    support::setVariable("OPENCV_OCL4DNN_CONFIG_PATH", (support::scratchFolder() / "cache").string().c_str());
    network_test::printDevice();
    return RUN_ALL_TESTS();
}
