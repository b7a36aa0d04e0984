// Several layers in one launch. A CPU plans for a GPU, and gets the chains that it would not take by itself.
#include "api/stub_net.hpp"
#include "compiler/chain_probe.hpp"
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

TEST_F(Chains, TakeTheSmallestWeightsFromOneBuffer) {
    const dnn::Net net = willingToChain(smallLayers());
    Device& device = sessionOf(net)->engine()->target().device;
    const auto filled = [&](const std::string& key, size_t bytes) {
        return StageBuffer{device.share("test " + key, [&] { return Bytes(bytes, key[0]); }), key};
    };
    const StageBuffer large = filled("large", 2 << 20);
    const StageBuffer small = filled("small", 260);
    const StageBuffer tiny = filled("tiny", 8);
    const StageBuffer written{tiny.buffer, ""};
    const WeightPool pool({large, small, written, tiny, small});
    EXPECT_LT(pool.offsetOf(large), 0);
    EXPECT_LT(pool.offsetOf(written), 0);
    ASSERT_EQ(pool.bytes(), 768);

    Bytes contents(pool.bytes());
    const Buffer uploaded = pool.upload(device);
    Queue queue(device);
    queue.read(uploaded, 0, contents.size(), contents.data());
    queue.finish();
    for (const StageBuffer& each : {small, tiny}) {
        const unsigned char* start = &contents.at(sizeof(float) * pool.offsetOf(each));
        EXPECT_EQ(Bytes(start, start + each.buffer.bytes), Bytes(each.buffer.bytes, each.key[0]));
    }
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

// Launches that each write the next row of values, greater by one.
class ChainsThatCount : public Chains {
protected:
    static constexpr int count = 128;
    static constexpr int first = 4;
    static constexpr int turns = 16;

    static Launch counting(int turn) {
        return launchOf({"probe_chain", {{"GROUP_SIZE", count}}}, count,
                        {Arena(), byValue(first + turn * count), byValue(count)})
            .chainable();
    }

    void add(const Launch& launch) {
        const size_t row = first + (launches.size() + 1) * count;
        launches.add({{launch}}, arena, {{sizeof(float) * row, sizeof(float) * count}}, 0);
    }

    void clearArena() { queue.fill(arena, 0, arena.bytes, 0); }

    std::vector<float> readArena() {
        std::vector<float> values(arena.bytes / sizeof(float));
        queue.read(arena, 0, arena.bytes, values.data());
        queue.finish();
        return values;
    }

    const dnn::Net net = willingToChain(smallLayers());
    Target& target = sessionOf(net)->engine()->target();
    const Buffer arena = target.device.allocate(sizeof(float) * (first + (turns + 1) * count));
    Queue queue{target.device};
    Mailbox mailbox{target, queue};
    LaunchList launches{target, queue, mailbox};
};

TEST_F(ChainsThatCount, MailTheResultsOfAFrameThatTheyEnd) {
    mailbox.open();
    if (!mailbox.linkFor(arena, arena.bytes))
        GTEST_SKIP() << "the device has no mailbox";
    clearArena();
    for (int turn = 0; turn < turns; ++turn)
        add(counting(turn));
    launches.settle(arena, arena.bytes);
    EXPECT_EQ(launches.savedLaunches(), turns - 1);

    std::vector<float> values(arena.bytes / sizeof(float));
    auto* results = reinterpret_cast<unsigned char*>(values.data());
    clearArena();
    mailbox.clear();
    launches.launchFrame(arena, arena.bytes);
    queue.finish();
    EXPECT_FALSE(mailbox.seesDelivery()) << "the trials' deliveries were never received";
    ASSERT_TRUE(mailbox.receive(results, arena.bytes));
    EXPECT_EQ(std::count(values.begin(), values.end(), turns), count);

    // The last frame's words must not pass for the rest of a delivery that has only begun.
    mailbox.clear();
    ASSERT_TRUE(mailbox.send(arena, arena.bytes / 2));
    queue.finish();
    EXPECT_TRUE(mailbox.seesDelivery());
    ASSERT_TRUE(mailbox.receive(results, arena.bytes / 2));
    mailbox.expect(arena.bytes);
    EXPECT_FALSE(mailbox.seesDelivery());
    mailbox.clear();
    EXPECT_FALSE(mailbox.receive(results, arena.bytes));
}

TEST_F(ChainsThatCount, GoAroundAStageThatGivesOtherBits) {
    constexpr int odd = 9;
    clearArena();
    for (int turn = 0; turn < turns; ++turn) {
        Launch launch = counting(turn);
        // By itself it writes only its first element.
        if (turn == odd)
            launch.program.preamble =
                std::make_shared<const std::string>("#ifndef CHAIN_SIZE\n #define get_global_id(axis) 0\n#endif\n");
        add(launch);
    }
    launches.settle(arena, arena.bytes);
    EXPECT_EQ(launches.whyUnchained(), "");
    EXPECT_EQ(launches.savedLaunches(), turns - 3);

    clearArena();
    launches.launchSeparately(0, turns);
    const std::vector<float> separate = readArena();
    EXPECT_EQ(std::count(separate.begin(), separate.end(), turns), 1);
    clearArena();
    launches.launchFrame(arena, arena.bytes);
    EXPECT_EQ(readArena(), separate);
}

TEST_F(ChainsThatCount, EndAndSaySoWhenAStageNeverDoes) {
    std::vector<Link> links;
    links.reserve(turns);
    for (int turn = 0; turn < turns; ++turn)
        links.emplace_back(counting(turn), target.argumentsOf(counting(turn)));
    const Buffer counters = target.device.allocate(chainCounterBytes);
    const Kernel chain = bindChains(planChains(links, target.traits), counters, target).at(0);
    setArena(chain, arena);
    clearArena();
    queue.fill(counters, 0, counters.bytes, 0);
    queue.fill(counters, 0, sizeof(int), 1); // as if a work-group had drawn the first ticket, and hung
    queue.launch(chain);
    EXPECT_EQ(readArena()[0], STATUS_STALLED);
}

TEST(ByteRanges, LoseJustTheBytesOfAHole) {
    std::vector<size_t> bounds;
    for (const ByteRange& range : without({{0, 8}, {8, 12}, {16, 4}, {20, 12}, {4, 40}}, {12, 12}))
        bounds.insert(bounds.end(), {range.offset, range.offset + range.bytes});
    EXPECT_EQ(bounds, (std::vector<size_t>{0, 8, 8, 12, 24, 32, 4, 12, 24, 44}));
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
