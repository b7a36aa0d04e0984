// What crosses the bus for a UMat. OpenCV must see the device as the engine does, so nothing here may replug it.
#include "faulty_driver.hpp"
#include "support/files.hpp"
#include "support/plain_detector.hpp"
#include "support/reference.hpp"
#include "support/seeded_networks.hpp"

#include <gtest/gtest.h>
#include <opencv2/core/ocl.hpp>

#include <cstdlib>

namespace {

namespace engine = cv::ocl4dnn_ext;
using cv::dnn::Net;
using faulty_driver::ledger;
using faulty_driver::settings;
using support::Accuracy;
using UMats = std::vector<cv::UMat>;

// Otherwise OpenCV takes no CPU for its OpenCL.
[[maybe_unused]] const int hasDevice = setenv("OPENCV_OPENCL_DEVICE", ":ALL:0", 0);

cv::UMat uploaded(const cv::Mat& values) {
    cv::UMat copy;
    values.copyTo(copy);
    return copy;
}

cv::Mat downloaded(const cv::UMat& values) {
    return values.getMat(cv::ACCESS_READ).clone();
}

// The driver's ledger has the engine's transfers. OpenCV's own do not pass through it, but leave a copy on the host.
size_t bytesCopiedBy(const std::function<void()>& action) {
    ledger().copiedBytes = 0;
    action();
    return ledger().copiedBytes;
}

UMats forward(Net& net, const cv::UMat& input, const std::vector<cv::String>& names = {"size"}) {
    net.setInput(input);
    UMats outputs;
    net.forward(outputs, names);
    return outputs;
}

class UMatTest : public testing::Test {
protected:
    UMatTest() {
        settings().claimsGpu = true;
        options.subgroups = false;
        options.cacheDirectory = (support::scratchFolder() / "umat").string();
        builder.add("AbsVal", "size", {builder.add("Power", "shifted", {builder.input()}, {{"shift", 0.25}})});
        wanted.size = {48, 32};
        wanted.decoder = engine::DECODER_DARKNET;
        wanted.frameFormat = engine::FRAME_NV12;
        wanted.maxDetections = 20;
        cv::RNG(1).fill(frame, cv::RNG::UNIFORM, 0, 256);
    }
    ~UMatTest() override { settings() = {}; }

    Net accelerated() const {
        Net net = builder.build();
        engine::accelerate(net, options);
        return net;
    }

    std::string mismatchOf(const cv::UMat& actual, const cv::Mat& input, const std::string& layer = "size",
                           Accuracy accuracy = Accuracy::Fp32) const {
        Net cpu = builder.build();
        cpu.setInput(input);
        return support::cpuReference(cpu, {layer}).compare({downloaded(actual)}, accuracy).mismatch;
    }

    std::string mismatchOf(const support::Detections& found, const cv::Mat& picture) const {
        EXPECT_FALSE(found.empty());
        return support::PlainAnswer(darknet.build(), picture, wanted).compareExactly(found).mismatch;
    }

    engine::Options options;
    support::NetBuilder builder;
    const cv::Mat tensor = support::randomTensor({1, 4, 32, 64});
    support::NetBuilder darknet = support::tinyDarknet(0);
    engine::DetectorSettings wanted;
    cv::Mat frame = cv::Mat(360, 320, CV_8U);
};

// The Detector comes first, as in a program that has made no UMat yet.
TEST_F(UMatTest, OnlyAFramesBoxesCrossTheBus) {
    options.strict = true;
    engine::Detector detector(darknet.build(), wanted, options);
    detector.warmUp();
    // The status and the rows, which are each padded to 256 bytes.
    constexpr size_t resultBytes = 256 + 512;
    const cv::UMat whole = uploaded(frame);
    for (const cv::Rect& part : {cv::Rect(0, 0, 320, 360), {0, 6, 320, 90}, {10, 3, 100, 120}}) {
        support::Detections found;
        EXPECT_EQ(bytesCopiedBy([&] { found = detector.detect(whole(part)); }), resultBytes);
        EXPECT_EQ(mismatchOf(found, frame(part)), "") << part;
        EXPECT_EQ(bytesCopiedBy([&] { found = detector.submit(whole(part)).get(); }), resultBytes);
        EXPECT_EQ(mismatchOf(found, frame(part)), "") << part;
        EXPECT_EQ(bytesCopiedBy([&] { found = detector.lend(whole(part)).get(); }), resultBytes);
        EXPECT_EQ(mismatchOf(found, frame(part)), "") << part;
    }
    EXPECT_TRUE(whole.u->hostCopyObsolete());
    // From the host go two rows of luma and two of chroma for each of the input's.
    EXPECT_EQ(bytesCopiedBy([&] { detector.detect(frame); }), resultBytes + size_t{4} * 32 * 320);
}

TEST_F(UMatTest, ASubmittedFrameMayBeReused) {
    wanted.largestBatch = 2;
    engine::Detector detector(darknet.build(), wanted, options);
    std::vector<std::future<support::Detections>> results;
    cv::UMat reused;
    for (int shift = 0; shift < 8; ++shift) {
        const cv::Mat picture = frame.rowRange(shift, shift + 90);
        picture.copyTo(reused);
        results.push_back(shift % 3 == 0 ? detector.submit(picture) : detector.submit(reused));
    }
    for (int shift = 0; shift < 8; ++shift)
        EXPECT_EQ(mismatchOf(results[shift].get(), frame.rowRange(shift, shift + 90)), "") << shift;
}

TEST_F(UMatTest, OnlyAForwardsStatusCrossesTheBus) {
    for (const Accuracy accuracy : {Accuracy::Fp32, Accuracy::Fp16}) {
        options.precision = accuracy == Accuracy::Fp16 ? engine::PRECISION_FP16 : engine::PRECISION_FP32;
        Net net = accelerated();
        const cv::UMat input = uploaded(tensor);
        // In FP16 these are compared with FP32.
        for (int round = 0; round < 10; ++round)
            EXPECT_EQ(mismatchOf(forward(net, input).at(0), tensor, "size", accuracy), "");
        EXPECT_TRUE(input.u->hostCopyObsolete());
        const cv::Mat other = support::randomTensor({1, 4, 32, 64}, 2);
        cv::UMat tensorOnDevice = uploaded(other);
        const auto run = [&] {
            net.setInput(tensorOnDevice);
            net.forward(tensorOnDevice);
        };
        EXPECT_EQ(bytesCopiedBy(run), sizeof(float));
        EXPECT_TRUE(tensorOnDevice.u->hostCopyObsolete());
        EXPECT_EQ(mismatchOf(tensorOnDevice, other, "size", accuracy), "");
        EXPECT_EQ(engine::report(net).precision, options.precision);
    }
}

TEST_F(UMatTest, UMatsAndMatsTakeTurns) {
    Net net = accelerated();
    const UMats both = forward(net, uploaded(tensor), {"size", "shifted"});
    EXPECT_EQ(mismatchOf(both.at(0), tensor), "");
    EXPECT_EQ(mismatchOf(both.at(1), tensor, "shifted"), "");
    EXPECT_EQ(mismatchOf(uploaded(net.forward()), tensor), "");

    const cv::Mat other = support::randomTensor({2, 3, 5, 7});
    cv::UMat reused = uploaded(other);
    net.setInput(reused);
    reused.setTo(0);
    EXPECT_EQ(mismatchOf(uploaded(net.forward()), other), "");
    net.setInput(-other);
    net.forward(reused);
    EXPECT_EQ(mismatchOf(reused, -other), "");

    // With a scale, OpenCV's own setInput() runs.
    net.setInput(uploaded(other));
    net.setInput(other, "", 2);
    EXPECT_EQ(mismatchOf(uploaded(net.forward()), 2 * other), "");
    EXPECT_THROW(forward(net, uploaded(tensor), {"absent"}), cv::Exception);
}

TEST_F(UMatTest, AnInputComesToTheHostForThoseWhoNeedItThere) {
    Net net = accelerated();
    net.setInput(uploaded(tensor));
    Net again = net;
    engine::accelerate(again, options);
    EXPECT_EQ(mismatchOf(uploaded(again.forward()), tensor), "");

    net.setInput(uploaded(-tensor));
    cv::dnn::LayerParams none;
    net.connect(0, 0, net.addLayer("copy", "Identity", none), 0);
    EXPECT_EQ(cv::norm(net.forward("copy"), cv::Mat(-tensor), cv::NORM_INF), 0);
}

TEST_F(UMatTest, OtherTypesGoThroughTheHost) {
    Net net = accelerated();
    cv::Mat bytes;
    tensor.convertTo(bytes, CV_8U, 100);
    EXPECT_EQ(mismatchOf(forward(net, uploaded(bytes)).at(0), bytes), "");
}

TEST_F(UMatTest, TheCpuTakesOverFromAFailingDevice) {
    Net net = accelerated();
    engine::Detector detector(darknet.build(), wanted, options);
    detector.warmUp();
    forward(net, uploaded(-tensor));
    settings().failure = faulty_driver::Failure::FailedKernel;
    const auto failNextLaunch = [] {
        ledger().failedFunction.clear();
        settings().failingCall = ledger().calls + 1;
    };
    failNextLaunch();
    EXPECT_EQ(mismatchOf(forward(net, uploaded(tensor)).at(0), tensor), "");
    EXPECT_EQ(engine::report(net).launches, 0);
    failNextLaunch();
    EXPECT_EQ(mismatchOf(detector.detect(uploaded(frame)), frame), "");
    EXPECT_EQ(mismatchOf(detector.detect(frame), frame), "");
    EXPECT_EQ(detector.report().launches, 0);
}

} // namespace
