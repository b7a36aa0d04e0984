// What crosses between the host and a device that shares its memory, and one that does not.
#include "faulty_driver.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"

#include <gtest/gtest.h>
#include <opencv2/ocl4dnn_ext.hpp>

namespace {

using faulty_driver::ledger;
using faulty_driver::settings;

// Runs frames of two sizes, for two outputs, and returns the bytes that the driver copied in the last one.
size_t bytesCopiedInAFrame(bool sharesMemory) {
    faulty_driver::replug();
    settings().claimsGpu = true;
    settings().claimsSharedMemory = sharesMemory;
    support::NetBuilder builder;
    builder.add("AbsVal", "size", {builder.add("Power", "shifted", {builder.input()}, {{"shift", 0.25}})});
    cv::ocl4dnn_ext::Options options;
    options.strict = true;
    options.subgroups = false;
    options.cacheDirectory = (support::scratchFolder() / "shared").string();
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

} // namespace
