// Makes each OpenCL call of a run fail in turn, from the search for a device to the Net's end.
#include "faulty_driver.hpp"
#include "support/detection_rows.hpp"
#include "support/files.hpp"
#include "support/platform.hpp"
#include "support/reference.hpp"
#include "support/seeded_networks.hpp"

#include <gtest/gtest.h>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/ocl4dnn_ext.hpp>

#include <set>

namespace {

namespace engine = cv::ocl4dnn_ext;
namespace fs = std::filesystem;
using cv::dnn::Net;
using faulty_driver::Failure;
using faulty_driver::ledger;
using faulty_driver::settings;
using support::NetBuilder;

struct Frame {
    cv::Mat input;
    support::Reference reference;
};

// What a program saw.
struct Outcome {
    int exceptions = 0;
    std::vector<std::string> fallbacks;
    std::vector<std::string> kernels;
};

class EachCallFails : public testing::Test {
protected:
    EachCallFails() {
        cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_ERROR);
        settings() = {};
        faulty_driver::replug();
        // A failure that hides this device must not move the run to another.
        Net net = support::tinySsd().build();
        engine::accelerate(net);
        options.device = "::" + engine::report(net).device;
        options.cacheDirectory = (support::scratchFolder() / "cache").string();
    }
    ~EachCallFails() override { settings() = {}; }

    // This adds probes, pinned memory and program binaries to the calls.
    static void poseAsGpu() {
        settings().claimsGpu = true;
        settings().platformName = "Faulty";
    }

    void addFrame(const cv::Mat& input) {
        Net cpu = builder.build();
        cpu.setInput(input);
        frames.push_back(
            {input, support::cpuReference(cpu, {},
                                          builder.detects() ? std::optional(builder.detectionRules()) : std::nullopt)});
    }

    // Returns whether `action` got through. It may throw only a cv::Exception that says `excuse`, or in strict mode.
    bool attempt(const std::function<void()>& action, const char* excuse = nullptr) {
        try {
            action();
            return true;
        } catch (const cv::Exception& error) {
            const auto says = [&](const char* words) { return error.err.find(words) != std::string::npos; };
            EXPECT_TRUE((excuse && says(excuse)) || (options.strict && says("strict mode"))) << error.err;
            ++outcome.exceptions;
            return false;
        }
    }

    void expectRight(const cv::Mat& actual, const Frame& frame) const {
        const bool isHalf = options.precision == engine::PRECISION_FP16;
        EXPECT_EQ(
            frame.reference.compare({actual}, isHalf ? support::Accuracy::Fp16 : support::Accuracy::Fp32).mismatch, "");
    }

    void note(const engine::Report& report) {
        std::vector<std::string> reasons = report.fallbackReasons;
        bool usesCpu = report.launches == 0;
        for (const engine::StepReport& step : report.steps) {
            usesCpu |= step.kernel == "cpu";
            reasons.insert(reasons.end(), step.fallbackReasons.begin(), step.fallbackReasons.end());
            outcome.kernels.push_back(step.kernel);
        }
        EXPECT_TRUE(!usesCpu || (!reasons.empty() && !options.strict));
        outcome.fallbacks.insert(outcome.fallbacks.end(), reasons.begin(), reasons.end());
    }

    // If no device can be had, the Net stays as it was. Returns the accelerated one.
    std::optional<Net> useNet() {
        Net net = builder.build();
        const bool isAccelerated = attempt([&] { engine::accelerate(net, options); }, "device");
        for (const Frame& frame : frames) {
            attempt([&] {
                net.setInput(frame.input);
                expectRight(net.forward(), frame);
                if (isAccelerated)
                    note(engine::report(net));
            });
        }
        return isAccelerated ? std::optional(net) : std::nullopt;
    }

    void sweep(const std::function<void()>& use, const std::set<std::string>& mustFail) {
        const fs::path warmCache = support::scratchFolder() / "warm";
        const auto runAfresh = [&](int failingCall) {
            faulty_driver::replug();
            fs::remove_all(options.cacheDirectory);
            if (fs::exists(warmCache))
                fs::copy(warmCache, options.cacheDirectory, fs::copy_options::recursive);
            return run(use, failingCall);
        };
        fs::remove_all(warmCache);
        const Outcome healthy = runAfresh(0);
        ASSERT_EQ(healthy.exceptions, 0);
        ASSERT_EQ(healthy.fallbacks.size(), ownFallbacks) << testing::PrintToString(healthy.fallbacks);
        if (startsWarm)
            fs::rename(options.cacheDirectory, warmCache);

        std::set<std::string> failed;
        int trials = 0;
        for (const bool strict : strictModes) {
            options.strict = strict;
            for (const Failure failure :
                 {Failure::OutOfResources, Failure::OutOfMemory, Failure::FullMemory, Failure::BuildFailure,
                  Failure::LostDevice, Failure::SilentLoss, Failure::FailedKernel}) {
                // There a kernel's failure is a silent loss.
                if (failure == Failure::FailedKernel && settings().platformName.empty() &&
                    options.device.find("NVIDIA") != std::string::npos)
                    continue;
                settings().failure = failure;
                int noticed = 0;
                for (int call = 1;; ++call, ++trials) {
                    const Outcome faulty = runAfresh(call);
                    const std::string function = ledger().failedFunction;
                    if (function.empty())
                        break;
                    failed.insert(function);
                    noticed += faulty.exceptions > 0 || faulty.fallbacks != healthy.fallbacks ||
                               faulty.kernels != healthy.kernels;
                    expectRecovery(run(use, 0), healthy, failure);
                    expectNoLeak();
                    ASSERT_FALSE(HasFailure()) << "failure " << static_cast<int>(failure) << " at call " << call << ", "
                                               << function << (strict ? ", in strict mode" : "");
                }
                // A binary that does not build is replaced from its source.
                EXPECT_TRUE(noticed > 0 || (startsWarm && failure == Failure::BuildFailure))
                    << "failure " << static_cast<int>(failure);
            }
        }
        for (const std::string& function : mustFail)
            EXPECT_EQ(failed.count(function), 1U) << function;
        std::cout << trials << " runs, with failures in " << failed.size() << " functions\n";
    }

    NetBuilder builder;
    std::vector<Frame> frames;
    engine::Options options;
    std::vector<bool> strictModes{false, true};
    bool startsWarm = false;
    size_t ownFallbacks = 0; // those of a run with no failure
    Outcome outcome;

private:
    Outcome run(const std::function<void()>& use, int failingCall) {
        outcome = {};
        settings().failingCall = failingCall;
        use();
        settings().failingCall = 0;
        return outcome;
    }

    // Once the trouble is over, the next Net is as good as ever. Only a program that never built stays barred.
    void expectRecovery(const Outcome& later, const Outcome& healthy, Failure failure) const {
        EXPECT_EQ(later.exceptions, 0);
        if (failure == Failure::BuildFailure)
            return;
        EXPECT_EQ(later.fallbacks, healthy.fallbacks);
        EXPECT_TRUE(options.tuningSeconds > 0 || later.kernels == healthy.kernels)
            << testing::PrintToString(later.kernels) << " replace " << testing::PrintToString(healthy.kernels);
    }

    // The device keeps its context, one queue and its programs for the next Net.
    static void expectNoLeak() {
        for (const auto& [kind, count] : ledger().references) {
            const int kept = kind == "program" ? ledger().builtPrograms : kind == "context" || kind == "queue" ? 1 : 0;
            EXPECT_LE(count, kept) << kind;
        }
        EXPECT_EQ(ledger().strayReleases, 0);
    }
};

TEST_F(EachCallFails, OnTheDeviceAsItIs) {
    builder.convolution("conv", builder.input(), 3, 8, {{"kernel_size", 3}});
    for (const uint64_t seed : {1, 2})
        addFrame(support::randomTensor({1, 3, 4, 5}, seed));
    const auto use = [&] {
        if (const std::optional<Net> net = useNet())
            attempt([&] { engine::profile(*net, 1); }, "profile");
    };
    sweep(use, {"clGetPlatformIDs", "clCreateContext", "clBuildProgram", "clCreateBuffer", "clEnqueueNDRangeKernel",
                "clGetEventProfilingInfo", "clReleaseMemObject"});
}

TEST_F(EachCallFails, OnAGpuWithSubgroups) {
    poseAsGpu();
    builder.add("Softmax", "softmax", {builder.input()});
    for (const uint64_t seed : {1, 2})
        addFrame(support::randomTensor({2, 40}, seed));
    sweep([&] { useNet(); }, {"clGetProgramInfo", "clEnqueueMapBuffer", "clEnqueueUnmapMemObject"});
}

TEST_F(EachCallFails, WithAWarmCacheACpuStepAndAnOverflow) {
    poseAsGpu();
    builder.add("Power", "gain", {builder.input()}, {{"scale", 100.0}});
    builder.add("Pooling", "pool", {"gain"}, {{"pool", "ave"}, {"kernel_size", 2}});
    builder.add("Pooling", "on_cpu", {"pool"}, {{"pool", "max"}, {"kernel_size", 2}, {"no_such_parameter", 1}});
    for (const double largest : {1.0, 1e4})
        addFrame(support::randomTensor({1, 1, 4, 4}, 1, 0, largest));
    options.precision = engine::PRECISION_FP16;
    options.fp16Sampling = false;
    strictModes = {false};
    startsWarm = true;
    ownFallbacks = 3;
    sweep([&] { useNet(); }, {"clCreateProgramWithBinary"});
}

TEST_F(EachCallFails, WhileSampling) {
    builder.add("Pooling", "pool", {builder.input()}, {{"pool", "ave"}, {"kernel_size", 2}});
    addFrame(support::randomTensor({1, 1, 4, 4}));
    options.precision = engine::PRECISION_FP16;
    sweep([&] { useNet(); }, {"clEnqueueNDRangeKernel"});
}

TEST_F(EachCallFails, UntilTheNextNetReopensALostDevice) {
    builder.convolution("conv", builder.input(), 3, 8, {{"kernel_size", 3}});
    addFrame(support::randomTensor({1, 3, 4, 5}));
    Net earlier = useNet().value();

    settings().hasLostContext = true;
    expectRight(earlier.forward(), frames[0]);
    EXPECT_EQ(engine::report(earlier).launches, 0);

    options.strict = true;
    EXPECT_GT(engine::report(useNet().value()).launches, 0);
    EXPECT_EQ(outcome.exceptions, 0);
    EXPECT_EQ(ledger().references["context"], 2);
}

TEST_F(EachCallFails, WhileTuning) {
    builder.convolution("conv", builder.input(), 3, 8, {{"kernel_size", 3}});
    addFrame(support::randomTensor({1, 3, 4, 5}));
    int candidates = 0;
    options.tuningSeconds = 1000;
    options.tuningProgress = [&](double /*fraction*/, const cv::String& /*layer*/) { return ++candidates <= 2; };
    const auto use = [&] {
        candidates = 0;
        useNet();
    };
    sweep(use, {"clGetEventProfilingInfo"});
}

TEST_F(EachCallFails, InADetector) {
    builder = support::tinySsd();
    const engine::DetectorSettings wanted{{16, 12}};
    std::vector<cv::Mat> images;
    for (const int seed : {1, 2}) {
        cv::RNG(seed).fill(images.emplace_back(wanted.size, CV_8UC3), cv::RNG::UNIFORM, 0, 256);
        addFrame(cv::dnn::blobFromImage(images.back(), wanted.scale, wanted.size, wanted.mean));
    }
    const auto use = [&] {
        std::optional<engine::Detector> detector;
        if (!attempt([&] { detector.emplace(builder.build(), wanted, options); }, "device"))
            return;
        for (const int index : {0, 1}) {
            attempt([&] {
                const auto found = index == 0 ? detector->detect(images[0]) : detector->submit(images[1]).get();
                expectRight(support::detectionRows(found, wanted.size, frames[index].reference.outputs[0].blob),
                            frames[index]);
                note(detector->report());
            });
        }
    };
    sweep(use, {"clSetKernelArg", "clEnqueueWriteBuffer"});
}

std::set<std::string> openClSymbols(const std::string& flag, const std::string& library) {
    std::istringstream lines(support::runCommand("nm --dynamic " + flag + " " + support::shellQuoted(library)));
    std::set<std::string> names;
    for (std::string word; lines >> word;)
        if (word.size() > 2 && word.rfind("cl", 0) == 0 && std::isupper(word[2]) != 0)
            names.insert(word.substr(0, word.find('@')));
    return names;
}

TEST(FaultyDriver, HasEveryFunctionThatTheLibraryImports) {
    const std::set<std::string> imported = openClSymbols("--undefined-only", ENGINE_LIBRARY);
    const std::set<std::string> covered = openClSymbols("--defined-only", FAULTY_DRIVER);
    EXPECT_FALSE(imported.empty());
    for (const std::string& function : imported)
        EXPECT_EQ(covered.count(function), 1U) << "add " << function << " to driver/entry_points.cpp";
}

} // namespace
