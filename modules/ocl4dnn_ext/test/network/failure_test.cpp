// Errors name their cause and leave the Net usable; fallbacks are visible.
#include "harness.hpp"

#include "support/files.hpp"
#include "support/platform.hpp"

#include <algorithm>
#include <cstdlib>
#include <functional>

namespace network_test {
namespace {

bool runsOnCpu(Net& net, const NetBuilder& builder) {
    const cv::Mat input = randomTensor({1, 3, 8, 8});
    const Reference reference = cpuAnswer(builder, {input});
    net.setInput(input);
    return reference.compare(forward(net, reference.layers())).matches();
}

using support::ScopedVariable;

[[noreturn]] void accelerateWithoutDriver() {
    const NetBuilder builder = smallNetwork();
    Net net = builder.build();
    const testing::AssertionResult result =
        failsSaying([&] { engine::accelerate(net); }, {"OpenCL", "driver", "nstall"});
    std::cerr << result.message();
    std::exit(result && runsOnCpu(net, builder) ? 0 : 1);
}

TEST(Errors, NoDriver) {
    // The loader reads its list of drivers once, so this needs a new process.
    GTEST_FLAG_SET(death_test_style, "threadsafe");
    const std::filesystem::path empty = support::scratchFolder() / "no-vendors";
    std::filesystem::create_directory(empty);
    const ScopedVariable vendors("OCL_ICD_VENDORS", empty.string().c_str());
    const ScopedVariable files("OCL_ICD_FILENAMES", nullptr);
    EXPECT_EXIT(accelerateWithoutDriver(), testing::ExitedWithCode(0), "");
}

TEST(Errors, DeviceNameThatMatchesNothing) {
    const NetBuilder builder = smallNetwork();
    const std::string present = engine::report(onDevice(builder.build())).device;
    Net net = builder.build();
    engine::Options options;
    options.device = "Nonesuch:GPU:0";
    EXPECT_TRUE(failsSaying([&] { engine::accelerate(net, options); }, {"Nonesuch:GPU:0", present}));
    EXPECT_TRUE(runsOnCpu(net, builder));
    net = onDevice(net);
    expectFrameMatches(net, builder, {randomTensor({1, 3, 8, 8})});
}

TEST(Errors, EmptyNet) {
    Net net;
    EXPECT_TRUE(failsSaying([&] { engine::accelerate(net); }, {"empty"}));
    EXPECT_TRUE(net.empty());
}

TEST(Errors, WrongChannelCount) {
    const NetBuilder builder = smallNetwork();
    Net net = onDevice(builder.build());
    for (const int channels : {4, 6, 1}) {
        net.setInput(randomTensor({1, channels, 8, 8}));
        EXPECT_TRUE(failsSaying([&] { net.forward(); }, {"conv1", "channel"})) << channels << " channels";
        expectFrameMatches(net, builder, {randomTensor({1, 3, 8, 8})});
    }
}

TEST(Errors, InputTooLargeForTheDevice) {
    NetBuilder builder;
    builder.convolution("widen", builder.input(), 1, 4096, {{"kernel_size", 1}});
    builder.add("Normalize", "norm", {"widen"}, {{"across_spatial", false}});
    builder.convolution("narrow", "norm", 4096, 1, {{"kernel_size", 1}});
    Net net = onDevice(builder.build());
    // The middle layers would take 275 GB each.
    net.setInput(cv::Mat(Shape{1, 1, 4096, 4096}, CV_32F, cv::Scalar(1)));
    EXPECT_TRUE(failsSaying([&] { net.forward(); }, {"smaller"}));
    expectFrameMatches(net, builder, {randomTensor({1, 1, 4, 4})});
}

struct GreedyLayer : cv::dnn::Layer {
    using Layer::Layer;
    void forward(cv::InputArrayOfArrays /*inputs*/, cv::OutputArrayOfArrays /*outputs*/,
                 cv::OutputArrayOfArrays /*internals*/) override {
        throw std::bad_alloc();
    }
};

TEST(Errors, HostOutOfMemory) {
    cv::dnn::LayerFactory::registerLayer("Greedy", [](cv::dnn::LayerParams& parameters) -> cv::Ptr<cv::dnn::Layer> {
        return cv::makePtr<GreedyLayer>(parameters);
    });
    NetBuilder builder = smallNetwork();
    builder.add("Greedy", "greedy", {"right"});
    Net net = withCpuFallback(builder.build());
    net.setInput(randomTensor({1, 3, 8, 8}));
    EXPECT_TRUE(failsSaying([&] { net.forward(); }, {"out of memory"}));
    expectFrameMatches(net, smallNetwork(), {randomTensor({1, 3, 8, 8})}, {"pool"});
}

TEST(Errors, MisuseOfForward) {
    const NetBuilder builder = smallNetwork();
    Net net = onDevice(builder.build());
    EXPECT_THROW(net.forward(), cv::Exception);
    EXPECT_THROW(engine::profile(net), cv::Exception);
    EXPECT_TRUE(failsSaying([&] { net.setInput(randomTensor({1, 3, 8, 8}), "nonesuch"); }, {"nonesuch"}));
    net.setInput(randomTensor({1, 3, 8, 8}));
    EXPECT_THROW(net.forward("nonesuch"), cv::Exception);
    net.setInput(randomTensor({3, 8}));
    EXPECT_THROW(net.forward(), cv::Exception);
    expectFrameMatches(net, builder, {randomTensor({1, 3, 8, 8})});
}

//! Reverses each row, so its result shows whether it was given OpenCV's layout.
class MirrorLayer : public cv::dnn::Layer {
public:
    explicit MirrorLayer(const cv::dnn::LayerParams& parameters) : Layer(parameters) {}

    static cv::Ptr<cv::dnn::Layer> create(cv::dnn::LayerParams& parameters) {
        return cv::makePtr<MirrorLayer>(parameters);
    }

    void forward(cv::InputArrayOfArrays from, cv::OutputArrayOfArrays to, cv::OutputArrayOfArrays) override {
        const cv::Mat source = from.getMat(0);
        const int rows = static_cast<int>(source.total(0, 3));
        cv::flip(source.reshape(1, rows), to.getMat(0).reshape(1, rows), 1);
    }
};

class CustomLayer : public testing::Test {
protected:
    CustomLayer() {
        cv::dnn::LayerFactory::registerLayer("Mirror", MirrorLayer::create);
        builder.convolution("before", builder.input(), 3, 8, {{"kernel_size", 3}, {"pad", 1}});
        builder.add("Mirror", "mirror", {"before"});
        builder.convolution("after", "mirror", 8, 8, {{"kernel_size", 1}});
        builder.add("Eltwise", "sum", {"after", "before"});
    }
    ~CustomLayer() override { cv::dnn::LayerFactory::unregisterLayer("Mirror"); }

    NetBuilder builder;
};

TEST_F(CustomLayer, RunsOnTheCpuAndTheReportSaysSo) {
    for (const Accuracy accuracy : {Accuracy::Fp32, Accuracy::Fp16}) {
        Net net = withCpuFallback(builder.build(), accuracy);
        for (const Shape& shape : {Shape{1, 3, 5, 7}, Shape{2, 3, 9, 4}}) {
            const cv::Mat input = randomTensor(shape);
            net.setInput(input);
            EXPECT_TRUE(matches(cpuAnswer(builder, {input}).compare({net.forward()}, accuracy)));
        }
        EXPECT_TRUE(ranOnDevice(net, accuracy, {"mirror"}));
        const engine::Report report = engine::report(net);
        EXPECT_GE(report.launches, 2);
        const auto step = std::find_if(report.steps.begin(), report.steps.end(),
                                       [](const engine::StepReport& each) { return each.kernel == "cpu"; });
        ASSERT_NE(step, report.steps.end());
        EXPECT_EQ(step->layers, Names{"mirror"});
        EXPECT_NE(step->fallbackReasons.at(0).find("Mirror"), std::string::npos);
    }
}

TEST_F(CustomLayer, StrictModeThrowsAndNamesIt) {
    const auto run = [this] {
        Net net = onDevice(builder.build());
        net.setInput(randomTensor({1, 3, 5, 7}));
        net.forward();
    };
    EXPECT_TRUE(failsSaying(run, {"mirror", "strict"}));
}

} // namespace
} // namespace network_test
