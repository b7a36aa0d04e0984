// Several layers in one launch. A CPU plans for a GPU, and gets the chains that it would not take by itself.
#include "api/stub_net.hpp"
#include "compiler/launch.hpp"
#include "ops/convolution/convolution_sweep.hpp"
#include "runtime/launch_list.hpp"
#include "support/files.hpp"
#include "support/platform.hpp"
#include "support/recurrent_networks.hpp"
#include "support/reference.hpp"
#include "support/seeded_networks.hpp"
#include "tuning/test_bench.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext {
namespace {

using support::NetBuilder;

class Chains : public testing::Test {
protected:
    Chains() { options.cacheDirectory = (support::scratchFolder() / "chains").string(); }

    dnn::Net willingToChain(const NetBuilder& builder) const {
        dnn::Net net = builder.build();
        accelerate(net, options);
        Target& target = sessionOf(net)->engine()->target();
        if (target.traits.fence != DeviceFence::None)
            return net;
        target.traits.fence = DeviceFence::Coherent;
        target.traits.computeUnits = 64;
        if (!chainsBarriers(target))
            target.traits.localBytes = 512;
        return net;
    }

    // PoCL miscompiles a barrier within a switch. Intel's runtime runs such stages, in .ci/other_runtimes.
    static bool chainsBarriers(const Target& target) {
        return target.device.identity().driver.find("Portable") == std::string::npos;
    }

    // Runs `input` with separate launches, and then with chains.
    dnn::Net chained(const NetBuilder& builder, const Mat& input) {
        dnn::Net net = willingToChain(builder);
        const Mat separate = frame(net, input);
        const int launches = report(net).launches;
        const Report settled = profile(net, 1);
        EXPECT_EQ(settled.fallbackReasons, std::vector<String>());
        std::string kernels;
        for (const StepReport& step : settled.steps)
            kernels += step.kernel + "\n";
        EXPECT_LE(settled.launches, launches - 2) << kernels;
        EXPECT_EQ(norm(frame(net, input), separate, NORM_INF), 0);
        return net;
    }

    static Mat frame(dnn::Net& net, const Mat& input) {
        net.setInput(input);
        return net.forward().clone();
    }

    static std::string mismatchOf(dnn::Net& net, const NetBuilder& builder, const Mat& input) {
        dnn::Net cpu = builder.build();
        cpu.setInput(input);
        const auto accuracy =
            report(net).precision == PRECISION_FP16 ? support::Accuracy::Fp16 : support::Accuracy::Fp32;
        return support::cpuReference(cpu, {}).compare({frame(net, input)}, accuracy).mismatch;
    }

    static NetBuilder smallLayers() {
        NetBuilder builder;
        std::string last = builder.convolution("first", builder.input(), 3, 8, {{"kernel_size", 3}, {"pad", 1}});
        for (const std::string name : {"a", "b"}) {
            last = builder.convolution(name + " depthwise", last, 8, 8, {{"kernel_size", 5}, {"pad", 2}, {"group", 8}});
            last = builder.add("TanH", name + " bent", {last});
            last =
                builder.add("Pooling", name + " pooled", {last}, {{"kernel_size", 2}, {"stride", 1}, {"pool", "max"}});
        }
        builder.convolution("last", last, 8, 4, {{"kernel_size", 3}});
        return builder;
    }

    Options options;

private:
    static bool hasGpu() { return !Engine(Options()).target().traits.isCpu; }

    support::ScopedVariable profile_{"OPENCV_OCL4DNN_PROFILE", hasGpu() ? nullptr : "haswell"};
};

TEST_F(Chains, GiveTheSameBitsAtEachFrameAndInAnotherArena) {
    const NetBuilder builder = smallLayers();
    dnn::Net net = chained(builder, support::randomTensor({1, 3, 9, 11}));
    const int launches = report(net).launches;
    uint64_t seed = 1;
    for (const int side : {9, 9, 40, 9})
        EXPECT_EQ(mismatchOf(net, builder, support::randomTensor({1, 3, side, 11}, ++seed)), "");
    EXPECT_EQ(report(net).launches, launches);
}

TEST_F(Chains, RunTheStepsOfARecurrence) {
    NetBuilder builder;
    options.subgroups =
        Engine(Options()).target().traits.fence != DeviceFence::None; // a CPU emulates them with barriers
    builder.add("AbsVal", "size", {support::addLstm(builder, "cells", builder.input(), {8, 200, 2})});
    dnn::Net net = chained(builder, support::randomTensor({7, 2, 8}));
    EXPECT_EQ(mismatchOf(net, builder, support::randomTensor({7, 2, 8}, 2)), "");
}

TEST_F(Chains, IncludeADetectionOutput) {
    NetBuilder builder;
    const auto head = [&](const std::string& name, int channels) {
        const std::string features = builder.convolution(name, "data", 3, channels, {{"kernel_size", 1}});
        return builder.add("Flatten", name + " flat", {features});
    };
    builder.add("PriorBox", "priors", {builder.input("data"), "data"}, {{"min_size", 6}, {"variance", 0.1}});
    builder.add("DetectionOutput", "detections", {head("boxes", 4), head("scores", 4), "priors"},
                {{"num_classes", 4},
                 {"share_location", true},
                 {"background_label_id", 0},
                 {"confidence_threshold", 0.01},
                 {"nms_threshold", 0.45},
                 {"code_type", "CENTER_SIZE"},
                 {"keep_top_k", 30}});
    dnn::Net separate = willingToChain(builder);
    if (!chainsBarriers(sessionOf(separate)->engine()->target()))
        GTEST_SKIP() << "its kernels have barriers";
    dnn::Net net = chained(builder, support::randomTensor({1, 3, 40, 40}));
    EXPECT_EQ(report(net).launches, 1);
    const Mat input = support::randomTensor({1, 3, 40, 40}, 2);
    const Mat detections = frame(net, input);
    EXPECT_EQ(support::countDetections(detections), 30);
    EXPECT_EQ(norm(detections, frame(separate, input), NORM_INF), 0);
}

TEST_F(Chains, MailTheResultsOfAFrameThatTheyEnd) {
    const dnn::Net net = willingToChain(smallLayers());
    Target& target = sessionOf(net)->engine()->target();
    constexpr int count = 128;
    constexpr int first = 4;
    constexpr int turns = 16;
    std::vector<float> values(first + (turns + 1) * count);
    const Buffer arena = target.device.allocate(values.size() * sizeof(float));
    Queue queue(target.device);
    Mailbox mailbox(target, queue);
    mailbox.open();
    if (!mailbox.linkFor(arena, arena.bytes))
        GTEST_SKIP() << "the device has no mailbox";
    queue.fill(arena, 0, arena.bytes, 0);
    LaunchList launches(target, queue, mailbox);
    // Each writes the next row of `count` values, greater by one.
    for (int row = first; row < first + turns * count; row += count) {
        const Launch counting =
            launchOf({"probe_chain", {{"GROUP_SIZE", count}}}, count, {Arena(), byValue(row), byValue(count)})
                .chainable();
        launches.add({{counting}}, arena, {{sizeof(float) * (row + count), sizeof(float) * count}});
    }
    launches.settle(arena, arena.bytes);
    EXPECT_EQ(launches.savedLaunches(), turns - 1);

    auto* results = reinterpret_cast<unsigned char*>(values.data());
    queue.fill(arena, 0, arena.bytes, 0);
    mailbox.clear();
    launches.launchFrame(arena, arena.bytes);
    queue.finish();
    ASSERT_TRUE(mailbox.receive(results, arena.bytes));
    EXPECT_EQ(std::count(values.begin(), values.end(), turns), count);
    mailbox.clear();
    EXPECT_FALSE(mailbox.receive(results, arena.bytes));
}

TEST_F(Chains, ReportAnOverflow) {
    options.precision = PRECISION_FP16;
    options.fp16Sampling = false;
    const NetBuilder builder = smallLayers();
    dnn::Net net = chained(builder, support::randomTensor({1, 3, 9, 11}));
    frame(net, support::randomTensor({1, 3, 9, 11}, 2, -1e6, 1e6));
    EXPECT_EQ(report(net).precision, PRECISION_FP32);
    EXPECT_EQ(mismatchOf(net, builder, support::randomTensor({1, 3, 9, 11})), "");
}

TEST_F(Chains, AreTimedForTuningWithNoHarmToLaterChecks) {
    const dnn::Net net = willingToChain(smallLayers());
    Target& target = sessionOf(net)->engine()->target();
    const Job job = test::depthwise({1, 6, 7, 8}, test::square(3, 1, 1));
    const Configuration configuration = target.configurationsFor(job).front();
    TestBench bench(job, target);
    ASSERT_EQ(bench.check(configuration).reason, "");
    EXPECT_TRUE(bench.microsecondsInChain());
    EXPECT_EQ(bench.check(configuration).reason, "");
}

TEST_F(Chains, ComeByThemselvesAfterSomeFrames) {
    dnn::Net net = willingToChain(smallLayers());
    const Mat input = support::randomTensor({1, 3, 9, 11});
    const Mat first = frame(net, input);
    const int launches = report(net).launches;
    for (int count = 0; count < 70; ++count)
        ASSERT_EQ(norm(frame(net, input), first, NORM_INF), 0);
    // A copy waits for the same threads.
    { const Errands building = sessionOf(net)->engine()->target().errands; }
    EXPECT_EQ(norm(frame(net, input), first, NORM_INF), 0);
    EXPECT_LT(report(net).launches, launches);
}

} // namespace
} // namespace cv::ocl4dnn_ext
