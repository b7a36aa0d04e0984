// What crosses between the host and a device that shares its memory, and one that does not.
#include "faulty_driver.hpp"
#include "support/files.hpp"
#include "support/plain_detector.hpp"
#include "support/platform.hpp"
#include "support/reference.hpp"
#include "support/seeded_networks.hpp"

#include <gtest/gtest.h>
#include <opencv2/ocl4dnn_ext.hpp>

namespace {

using faulty_driver::ledger;
using faulty_driver::settings;

cv::ocl4dnn_ext::Options plugGpu(bool sharesMemory) {
    faulty_driver::replug();
    settings().claimsGpu = true;
    settings().claimsSharedMemory = sharesMemory;
    cv::ocl4dnn_ext::Options options;
    options.strict = true;
    options.subgroups = false;
    options.cacheDirectory = (support::scratchFolder() / "shared").string();
    return options;
}

// Runs frames of two sizes, for two outputs, and returns the bytes that the driver copied in the last one.
size_t bytesCopiedInAFrame(bool sharesMemory) {
    const cv::ocl4dnn_ext::Options options = plugGpu(sharesMemory);
    support::NetBuilder builder;
    builder.add("AbsVal", "size", {builder.add("Power", "shifted", {builder.input()}, {{"shift", 0.25}})});
    cv::dnn::Net net = builder.build();
    cv::ocl4dnn_ext::accelerate(net, options);

    uint64_t seed = 0;
    for (const auto& [width, layer, scale] : {std::tuple(64, "size", 1),
                                              {64, "size", 1},
                                              {64, "size", 2},
                                              {64, "size", 1},
                                              {64, "size", 3},
                                              {64, "shifted", 1},
                                              {96, "size", 2},
                                              {96, "size", 2},
                                              {64, "size", 1},
                                              {64, "size", 1}}) {
        const cv::Mat input = support::randomTensor({1, 4, 4, width}, ++seed);
        cv::dnn::Net cpu = builder.build();
        for (cv::dnn::Net* each : {&cpu, &net})
            each->setInput(input, "", scale);
        const support::Reference expected = support::cpuReference(cpu, {layer});
        EXPECT_EQ(expected.compare({net.forward(layer)}).mismatch, "") << "frame " << seed;
        // The input stays for another frame, and through a profile.
        cv::ocl4dnn_ext::profile(net, 1);
        ledger().copiedBytes = 0;
        EXPECT_EQ(expected.compare({net.forward(layer)}).mismatch, "") << "frame " << seed << " again";
    }
    settings() = {};
    return ledger().copiedBytes;
}

TEST(Transfers, AreJustTheInputAndTheOutputAcrossABus) {
    constexpr size_t tensorBytes = sizeof(float) * 4 * 4 * 64;
    constexpr size_t statusBytes = 256;
    EXPECT_EQ(bytesCopiedInAFrame(false), 2 * tensorBytes + statusBytes);
}

TEST(Transfers, CopyNothingInSharedMemory) {
    EXPECT_EQ(bytesCopiedInAFrame(true), 0);
}

// A CPU stands in for a card with memory of its own, and its compiler may lose the delivery's stamp.
TEST(Transfers, NeedNoReadForSmallResultsUnlessTheirDeliveryFails) {
    const support::ScopedVariable profile("OPENCV_OCL4DNN_PROFILE", "sm_61");
    support::NetBuilder builder;
    builder.add("AbsVal", "size", {builder.input()});
    for (const bool losesStamp : {false, true}) {
        cv::ocl4dnn_ext::Options options = plugGpu(false);
        options.cacheDirectory += losesStamp ? " lost" : " stamped";
        settings().claimsGpu = false;
        settings().misread = losesStamp ? "mailbox[0] = 1" : "";
        settings().misreadAs = "mailbox[0] = 0";
        cv::dnn::Net net = builder.build();
        cv::ocl4dnn_ext::accelerate(net, options);
        uint64_t seed = 0;
        for (const int width : {7, 7, 7, 5000, 301, 7}) {
            const cv::Mat input = support::randomTensor({1, 3, 1, width}, ++seed);
            ledger().copiedBytes = 0;
            net.setInput(input);
            EXPECT_EQ(cv::norm(net.forward(), cv::abs(input), cv::NORM_INF), 0) << "frame " << seed;
            if (seed == 1)
                cv::ocl4dnn_ext::profile(net, 1);
        }
        EXPECT_EQ(ledger().copiedBytes > sizeof(float) * 3 * 7, losesStamp);
    }
    settings() = {};
}

// Several threads copy such an input, and each part is uploaded as soon as it is there.
TEST(Transfers, BringEachByteOfALargeInputOnce) {
    const cv::ocl4dnn_ext::Options options = plugGpu(false);
    support::NetBuilder builder;
    builder.add("AbsVal", "size", {builder.input()});
    cv::dnn::Net net = builder.build();
    cv::ocl4dnn_ext::accelerate(net, options);

    uint64_t seed = 0;
    for (const int width : {701, 701, 333, 701, 5, 701, 701}) {
        cv::Mat input = support::randomTensor({1, 3, 411, width}, ++seed);
        const cv::Mat expected = cv::abs(input);
        ledger().copiedBytes = 0;
        net.setInput(input);
        input = 0;
        EXPECT_EQ(cv::norm(net.forward(), expected, cv::NORM_INF), 0) << "frame " << seed;
    }
    EXPECT_LT(ledger().copiedBytes, 2 * sizeof(float) * 3 * 411 * 701 + 1024);

    net.setInput(support::randomTensor({1, 3, 411, 701}, ++seed));
    const cv::Mat last = support::randomTensor({1, 3, 411, 701}, ++seed);
    net.setInput(last);
    EXPECT_EQ(cv::norm(net.forward(), cv::Mat(cv::abs(last)), cv::NORM_INF), 0);
    settings() = {};
}

// NVIDIA's driver is given the engine's own memory to pin.
TEST(Transfers, BringALargeInputFromMemoryThatIsPinnedInPlace) {
    const cv::ocl4dnn_ext::Options options = plugGpu(false);
    settings().platformName = "NVIDIA CUDA";
    support::NetBuilder builder;
    builder.add("AbsVal", "size", {builder.input()});
    {
        cv::dnn::Net net = builder.build();
        cv::ocl4dnn_ext::accelerate(net, options);
        uint64_t seed = 0;
        for (const int width : {901, 901, 1203, 5, 901}) {
            const cv::Mat input = support::randomTensor({1, 3, 411, width}, ++seed);
            net.setInput(input);
            EXPECT_EQ(cv::norm(net.forward(), cv::Mat(cv::abs(input)), cv::NORM_INF), 0) << "frame " << seed;
        }
    }
    const auto holdsTheLargest = [](const auto& range) { return range.second - range.first >= 4L * 3 * 411 * 1203; };
    EXPECT_TRUE(std::any_of(ledger().hostMemory.begin(), ledger().hostMemory.end(), holdsTheLargest));
    settings() = {};
}

class SharedMemory : public testing::Test {
protected:
    ~SharedMemory() override { settings() = {}; }

    cv::ocl4dnn_ext::Options options = plugGpu(true);
};

TEST_F(SharedMemory, LendsALargeOutputAndLeavesItToItsHolder) {
    support::NetBuilder builder;
    builder.add("AbsVal", "size", {builder.add("Power", "shifted", {builder.input()}, {{"shift", 0.25}})});
    cv::dnn::Net net = builder.build();
    cv::ocl4dnn_ext::accelerate(net, options);
    std::vector<cv::Mat> outputs;
    std::vector<cv::Mat> copies;
    for (const int width : {256, 260, 256}) {
        net.setInput(support::randomTensor({1, 4, 64, width}, outputs.size() + 1));
        outputs.push_back(net.forward());
        copies.push_back(outputs.back().clone());
        const auto holdsOutput = [&](const auto& memory) {
            return memory.first <= outputs.back().data && outputs.back().data < memory.second;
        };
        EXPECT_TRUE(std::any_of(ledger().hostMemory.begin(), ledger().hostMemory.end(), holdsOutput));
    }
    net = {};
    for (size_t index = 0; index < outputs.size(); ++index)
        EXPECT_EQ(cv::norm(outputs[index], copies[index], cv::NORM_INF), 0) << index;
}

TEST_F(SharedMemory, LendsASmallOutputToo) {
    support::NetBuilder builder;
    builder.add("AbsVal", "size", {builder.input()});
    cv::dnn::Net net = builder.build();
    cv::ocl4dnn_ext::accelerate(net, options);
    uint64_t seed = 0;
    const auto lendsAt = [&](int width) {
        const cv::Mat input = support::randomTensor({1, 4, 4, width}, ++seed);
        net.setInput(input);
        const cv::Mat output = net.forward();
        EXPECT_EQ(cv::norm(output, cv::Mat(cv::abs(input)), cv::NORM_INF), 0);
        return std::any_of(ledger().hostMemory.begin(), ledger().hostMemory.end(), [&](const auto& memory) {
            return memory.first <= output.data && output.data < memory.second;
        });
    };
    for (int frame = 0; frame < 3; ++frame)
        EXPECT_TRUE(lendsAt(8));
    // Sizes that keep changing share one arena, which a view would tie up.
    for (int frame = 0; frame < 8; ++frame)
        lendsAt(12);
    EXPECT_TRUE(lendsAt(12));
}

TEST_F(SharedMemory, ADetectorReadsAFrameWhereItLies) {
    cv::ocl4dnn_ext::DetectorSettings wanted;
    wanted.size = {48, 32};
    wanted.decoder = cv::ocl4dnn_ext::DECODER_DARKNET;
    const support::NetBuilder darknet = support::tinyDarknet(0);
    cv::ocl4dnn_ext::Detector detector(darknet.build(), wanted, options);
    detector.warmUp();
    cv::Mat frame(240, 320, CV_8UC3);
    cv::RNG(1).fill(frame, cv::RNG::UNIFORM, 0, 256);
    const support::PlainAnswer expected(darknet.build(), frame, wanted);

    ledger().copiedBytes = 0;
    EXPECT_EQ(expected.compareExactly(detector.detect(frame)).mismatch, "");
    EXPECT_EQ(ledger().hostMemory.back().first, frame.data);
    // This one may be reused at once, so the host keeps a copy. The driver makes none.
    std::future<support::Detections> later = detector.submit(frame);
    frame = 0;
    EXPECT_EQ(expected.compareExactly(later.get()).mismatch, "");
    EXPECT_EQ(ledger().copiedBytes, 0);

    cv::RNG(1).fill(frame, cv::RNG::UNIFORM, 0, 256);
    const uchar* pixels = frame.data;
    later = detector.lend(frame);
    frame.release();
    EXPECT_EQ(expected.compareExactly(later.get()).mismatch, "");
    EXPECT_EQ(ledger().hostMemory.back().first, pixels);
}

} // namespace
