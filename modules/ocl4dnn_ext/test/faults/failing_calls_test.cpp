// Makes each OpenCL call of a run fail in turn.
#include "faulty_driver.hpp"
#include "support/files.hpp"
#include "support/reference.hpp"

#include <gtest/gtest.h>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/ocl4dnn_ext.hpp>

#include <set>

namespace {

namespace engine = cv::ocl4dnn_ext;
namespace fs = std::filesystem;
using faulty_driver::Failure;
using faulty_driver::ledger;
using faulty_driver::settings;

class Trial {
public:
    explicit Trial(int layers) {
        builder_.convolution("conv", builder_.input(), 3, 8, {{"kernel_size", 3}});
        if (layers > 1)
            builder_.add("Pooling", "pool", {"conv"}, {{"pool", "max"}, {"kernel_size", 2}, {"stride", 2}});
        options.cacheDirectory = (support::scratchFolder() / "cache").string();
        cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_ERROR);
    }

    // From an empty cache to the Net's end.
    void withFailure(Failure failure, int call) {
        fs::remove_all(options.cacheDirectory);
        ledger().calls = 0;
        ledger().failedFunction.clear();
        settings().failure = failure;
        settings().failingCall = call;
        useNet();
        settings().failingCall = 0;
        settings().failure = Failure::Refusal;
        expectNoLeak();
    }

    void expectHealthy() {
        cv::dnn::Net net = builder_.build();
        engine::accelerate(net, options);
        expectRightFrame(net, 1);
        const engine::Report report = engine::report(net);
        EXPECT_GT(report.launches, 0);
        for (const engine::StepReport& step : report.steps)
            EXPECT_EQ(step.fallbackReasons, std::vector<std::string>());
    }

    engine::Options options;
    int exceptions = 0;
    int framesOnCpu = 0;

private:
    void useNet() {
        cv::dnn::Net net = builder_.build();
        try {
            engine::accelerate(net, options);
        } catch (const cv::Exception& error) {
            // As with no driver, the Net stays as it was.
            EXPECT_NE(error.err.find("ocl4dnn doctor"), std::string::npos) << error.err;
            expectRightFrame(net, 1);
            return;
        }
        for (const uint64_t seed : {1, 2}) {
            try {
                expectRightFrame(net, seed);
                expectVisibleFallbacks(engine::report(net));
            } catch (const cv::Exception& error) {
                EXPECT_TRUE(options.strict) << error.what();
                EXPECT_NE(error.err.find("strict mode"), std::string::npos) << error.err;
                ++exceptions;
            }
        }
    }

    void expectRightFrame(cv::dnn::Net& net, uint64_t seed) const {
        const cv::Mat input = support::randomTensor({1, 3, 10, 10}, seed);
        cv::dnn::Net cpu = builder_.build();
        cpu.setInput(input);
        net.setInput(input);
        EXPECT_EQ(support::compareTensors(net.forward(), cpu.forward(), support::Accuracy::Fp32).mismatch, "");
    }

    void expectVisibleFallbacks(const engine::Report& report) {
        bool usesCpu = report.launches == 0;
        size_t reasons = report.fallbackReasons.size();
        for (const engine::StepReport& step : report.steps) {
            usesCpu |= step.kernel == "cpu";
            reasons += step.fallbackReasons.size();
        }
        EXPECT_TRUE(!usesCpu || (reasons > 0 && !options.strict));
        framesOnCpu += usesCpu ? 1 : 0;
    }

    // The device keeps its context, one queue and its programs for the next Net.
    static void expectNoLeak() {
        for (const auto& [maker, count] : ledger().liveObjects) {
            if (maker.find("Program") == std::string::npos) {
                EXPECT_LE(count, maker == "clCreateContext" || maker == "clCreateCommandQueue" ? 1 : 0) << maker;
            }
        }
    }

    support::NetBuilder builder_;
};

class EachCallFails : public testing::TestWithParam<std::tuple<Failure, bool>> {};

TEST_P(EachCallFails, OnAnOpenDevice) {
    const auto [failure, strict] = GetParam();
    Trial trial(2);
    trial.options.strict = strict;
    trial.expectHealthy();
    trial.withFailure(failure, 0);
    std::set<std::string> failed;
    for (int call = 1, calls = ledger().calls; call <= calls; ++call) {
        trial.withFailure(failure, call);
        failed.insert(ledger().failedFunction);
        // A lost device must not leave bars behind.
        if (failure == Failure::LostDevice)
            trial.expectHealthy();
        ASSERT_FALSE(HasFailure()) << "at call " << call << ", " << ledger().failedFunction;
    }
    for (const char* function : {"clCreateBuffer", "clCreateKernel", "clEnqueueNDRangeKernel", "clFinish"})
        EXPECT_EQ(failed.count(function), 1U) << function;
    EXPECT_GT(strict ? trial.exceptions : trial.framesOnCpu, 0);
}

INSTANTIATE_TEST_SUITE_P(Faults, EachCallFails,
                         testing::Combine(testing::Values(Failure::Refusal, Failure::OutOfMemory, Failure::LostDevice),
                                          testing::Bool()));

// Posing as another vendor's GPU adds pinned memory and program binaries to the calls.
void runAsChild(int call) {
    settings().claimsGpu = true;
    settings().platformName = "Faulty";
    unsetenv("OPENCV_OPENCL_DEVICE");
    Trial trial(1);
    trial.withFailure(std::getenv("LOSES_DEVICE") ? Failure::LostDevice : Failure::Refusal, call);
    std::cout << "failed <" << ledger().failedFunction << ">\n";
}

// Only a process's first Net opens the device and builds programs.
TEST(NewProcess, EachCallFails) {
    if (const char* call = std::getenv("FAILING_CALL")) {
        runAsChild(std::stoi(call));
        return;
    }
    const std::string program =
        support::shellQuoted(fs::read_symlink("/proc/self/exe").string()) + " --gtest_filter=NewProcess.* 2>&1";
    for (const std::string prefix : {"", "LOSES_DEVICE=1 "}) {
        std::string outputs;
        for (int call = 1; outputs.find("failed <>") == std::string::npos; ++call) {
            const std::string command = prefix + "FAILING_CALL=" + std::to_string(call) + " " + program;
            ASSERT_NO_THROW(outputs += support::runCommand(command)) << command;
        }
        for (const char* function : {"<clCreateContext>", "<clBuildProgram>", "<clEnqueueMapBuffer>"})
            EXPECT_NE(outputs.find(function), std::string::npos) << function;
    }
}

} // namespace
