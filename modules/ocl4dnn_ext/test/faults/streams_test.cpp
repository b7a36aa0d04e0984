// Several cameras of one kind on a card with memory of its own, where a batch is uploaded while it is being copied.
#include "faulty_driver.hpp"
#include "support/files.hpp"
#include "support/plain_detector.hpp"
#include "support/seeded_networks.hpp"

#include <gtest/gtest.h>
#include <opencv2/ocl4dnn_ext.hpp>

namespace {

namespace engine = cv::ocl4dnn_ext;
using faulty_driver::settings;

// Returns the Detector's fallbacks.
std::vector<std::string> runEqualStreams(bool driverWritesOneRow) {
    faulty_driver::replug();
    settings() = {};
    settings().claimsGpu = true;
    settings().writesOneRow = driverWritesOneRow;
    engine::Options options;
    options.subgroups = false;
    options.cacheDirectory = (support::scratchFolder() / "streams").string();
    engine::DetectorSettings wanted;
    wanted.size = {48, 32};
    wanted.decoder = engine::DECODER_DARKNET;
    wanted.largestBatch = 4;
    const support::NetBuilder darknet = support::tinyDarknet(0);
    engine::Detector detector(darknet.build(), wanted, options);

    const auto stream = [&](const cv::Mat& frame, const support::PlainAnswer& expected) {
        for (int round = 0; round < 10; ++round) {
            cv::Mat reused = frame.clone();
            std::future<support::Detections> later = detector.submit(reused);
            reused = 0;
            EXPECT_EQ(expected.compareExactly(detector.detect(frame)).mismatch, "");
            EXPECT_EQ(expected.compareExactly(later.get()).mismatch, "");
        }
    };
    std::vector<std::future<void>> streams;
    for (int seed = 1; seed <= 6; ++seed) {
        cv::Mat frame(240, 320, CV_8UC3);
        cv::RNG(seed).fill(frame, cv::RNG::UNIFORM, 0, 256);
        streams.push_back(
            std::async(std::launch::async, stream, frame, support::PlainAnswer(darknet.build(), frame, wanted)));
    }
    for (std::future<void>& each : streams)
        each.get();
    return detector.report().fallbackReasons;
}

TEST(Streams, EachGetsItsOwnBoxes) {
    EXPECT_EQ(runEqualStreams(false), std::vector<std::string>());
}

TEST(Streams, AreResizedOnTheCpuIfTheDriverLosesPartOfAnUpload) {
    const std::vector<std::string> fallbacks = runEqualStreams(true);
    settings() = {};
    ASSERT_EQ(fallbacks.size(), 1);
    EXPECT_NE(fallbacks[0].find("resized on the CPU"), std::string::npos) << fallbacks[0];
}

} // namespace
