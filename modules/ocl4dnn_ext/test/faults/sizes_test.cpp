// What one more input size costs a Net that has run at another, as the driver sees it.
#include "faulty_driver.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"

#include <gtest/gtest.h>
#include <opencv2/ocl4dnn_ext.hpp>

#include <numeric>
#include <set>
#include <utility>

namespace {

namespace engine = cv::ocl4dnn_ext;
using faulty_driver::ledger;
using faulty_driver::settings;

// The parameter says whether the device shares the host's memory.
class Sizes : public testing::TestWithParam<bool> {
protected:
    Sizes() {
        faulty_driver::replug();
        cv::setNumThreads(0); // ThreadSanitizer cannot follow those of the CPU target
        settings().claimsGpu = true;
        settings().claimsSharedMemory = GetParam();
        builder.convolution("first", builder.input(), 3, 32, {{"kernel_size", 3}, {"stride", 2}});
        builder.convolution("wide", builder.add("ReLU", "relu", {"first"}), 32, 256, {{"kernel_size", 3}});
        builder.add("Pooling", "pool", {builder.batchNorm("bn", "wide", 256)},
                    {{"pool", "ave"}, {"global_pooling", true}});
        builder.scale("scores", builder.add("Softmax", "softmax", {builder.innerProduct("fc", "pool", 256, 64)}), 64);

        engine::Options options;
        options.strict = true;
        options.subgroups = false;
        options.cacheDirectory = cache.string();
        net = builder.build();
        engine::accelerate(net, options);
    }
    ~Sizes() override {
        net = {};
        settings() = {};
        cv::setNumThreads(-1);
    }

    // Returns the bytes that crossed to or from the device beside the input.
    size_t run(int batch, int side) {
        const cv::Mat input = support::randomTensor({batch, 3, side, side}, side);
        cv::dnn::Net stock = builder.build();
        stock.setInput(input);
        ledger().copiedBytes = 0;
        net.setInput(input);
        EXPECT_EQ(support::compareTensors(net.forward(), stock.forward(), support::Accuracy::Fp32).mismatch, "");
        return ledger().copiedBytes - (GetParam() ? 0 : input.total() * sizeof(float));
    }

    std::string storedVerdicts() const {
        std::set<std::string> files;
        for (const auto& file : std::filesystem::directory_iterator(cache / "ocl4dnn_ext" / "verdict"))
            files.insert(file.path().filename().string() + std::to_string(file.file_size()));
        return std::accumulate(files.begin(), files.end(), std::string());
    }

    std::filesystem::path cache =
        support::scratchFolder() / testing::UnitTest::GetInstance()->current_test_info()->name();
    support::NetBuilder builder;
    cv::dnn::Net net;
};

TEST_P(Sizes, ANewOneMovesNoWeightsAndRepeatsNoCheck) {
    run(2, 19);
    const size_t weightBytes = engine::report(net).weightBytes;
    std::string verdicts = storedVerdicts();
    int unchecked = 0;
    for (int size = 0; size < 24; ++size) {
        const size_t bytes = run(1 + size % 4, 20 + size / 4);
        EXPECT_EQ(engine::report(net).weightBytes, weightBytes);
        const std::string earlier = std::exchange(verdicts, storedVerdicts());
        if (verdicts != earlier)
            continue;
        // With no new code path, only the outputs and the constants cross. A check or any weights would be far more.
        EXPECT_LT(bytes, 4096U) << size;
        ++unchecked;
    }
    EXPECT_GE(unchecked, 16);
}

TEST_P(Sizes, AConvolutionsFirstCheckAlsoServesABatch) {
    run(1, 19);
    const std::filesystem::directory_iterator files(cache / "ocl4dnn_ext" / "verdict");
    const auto coversBatches = [](const auto& file) {
        const std::string text = support::readText(file.path());
        return text.find("taps along x") != std::string::npos && text.find("input axis 0") != std::string::npos;
    };
    EXPECT_TRUE(std::any_of(begin(files), end(files), coversBatches));
}

TEST_P(Sizes, CyclingThroughThemBindsEachOnceAndKeepsOneArena) {
    size_t largestArena = 0;
    for (int batch = 1; batch <= 32; ++batch) {
        run(batch, 9);
        largestArena = std::max(largestArena, engine::report(net).workingBytes);
    }
    const std::map<std::string, int> objects = ledger().references;
    const size_t live = ledger().peakBytes = ledger().liveBytes;
    for (int batch = 1; batch <= 32; ++batch)
        EXPECT_LT(run(batch, 9), 1024 + 256 * batch + 512U);
    EXPECT_EQ(ledger().references.at("kernel"), objects.at("kernel"));
    EXPECT_LT(live, engine::report(net).weightBytes + 3 * largestArena);
    EXPECT_LT(ledger().peakBytes, live + largestArena);
}

TEST_P(Sizes, MemoryShrinksOnceALargeOneIsForgotten) {
    run(8, 41);
    const size_t arena = engine::report(net).workingBytes;
    const size_t large = ledger().liveBytes;
    for (int batch = 1; batch <= 64; ++batch)
        run(batch, 7);
    EXPECT_LT(ledger().liveBytes, large - arena / 2);
}

TEST_P(Sizes, AKernelThatFailsAtANewOneLeavesTheEarlierOnes) {
    run(1, 7);
    const std::string kernel = engine::report(net).steps.front().kernel;
    settings().brokenKernel = kernel.substr(0, kernel.find(' '));
    settings().symptom = "wrong";
    run(1, 41); // the first size with several tiles of rows
    run(1, 7);
    EXPECT_NE(engine::report(net).steps.front().kernel, kernel);
}

INSTANTIATE_TEST_SUITE_P(Memory, Sizes, testing::Bool(),
                         [](const auto& each) { return each.param ? "Shared" : "OfItsOwn"; });

} // namespace
