// An ordinary OpenCV program, to be started by `ocl4dnn run`. It counts the engine's launches to see where a Net ran.
#include "support/files.hpp"
#include "support/reference.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <atomic>
#include <thread>

namespace {

std::atomic<int> launches{0};
std::atomic<int> releasedBuffers{0};

template <typename Function>
Function* fromLoader(const char* name) {
    return reinterpret_cast<Function*>(dlsym(dlopen("libOpenCL.so.1", RTLD_LAZY), name));
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* waitList,
                              cl_event* event) {
    static const auto real = fromLoader<decltype(clEnqueueNDRangeKernel)>(__func__);
    ++launches;
    return real(queue, kernel, dimensions, offset, global, local, waits, waitList, event);
}

cl_int clReleaseMemObject(cl_mem buffer) {
    static const auto real = fromLoader<decltype(clReleaseMemObject)>(__func__);
    ++releasedBuffers;
    return real(buffer);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

namespace {

using namespace cv::dnn;
using support::randomTensor;

support::NetBuilder smallNetwork() {
    support::NetBuilder builder;
    builder.add("ReLU", "relu", {builder.convolution("conv", builder.input(), 3, 8, {{"kernel_size", 3}, {"pad", 1}})});
    return builder;
}

testing::AssertionResult matches(const cv::Mat& actual, const cv::Mat& expected,
                                 support::Accuracy accuracy = support::Accuracy::Fp32) {
    const support::Comparison comparison = support::compareTensors(actual, expected, accuracy);
    return comparison.matches() ? testing::AssertionSuccess() : testing::AssertionFailure() << comparison.mismatch;
}

bool usedDevice() {
    return launches.exchange(0) != 0;
}

class DropIn : public testing::Test {
protected:
    static void SetUpTestSuite() {
        setenv("OPENCV_OCL4DNN_CONFIG_PATH", support::scratchFolder().c_str(), 1);
        setenv("OPENCV_OPENCL_DEVICE", ":CPU:0", 0);
    }

    void SetUp() override {
        launches = 0;
        net.setInput(input);
    }

    cv::Mat cpuAnswer(const cv::Mat& blob, const std::string& layer = "") const {
        Net cpu = builder.build();
        cpu.setInput(blob);
        return cpu.forward(layer);
    }

    support::NetBuilder builder = smallNetwork();
    Net net = builder.build();
    cv::Mat input = randomTensor({1, 3, 16, 16});
};

TEST_F(DropIn, LeavesOtherTargetsAndBackEndsAlone) {
    EXPECT_TRUE(matches(net.forward(), cpuAnswer(input)));
    net.setPreferableTarget(DNN_TARGET_OPENCL);
    net.setPreferableBackend(DNN_BACKEND_VKCOM);
    EXPECT_THROW(net.forward(), cv::Exception) << "the Vulkan back end does not take an OpenCL target";
    EXPECT_FALSE(usedDevice());
    net.setPreferableBackend(DNN_BACKEND_OPENCV);
    EXPECT_TRUE(matches(net.forward(), cpuAnswer(input)));
    EXPECT_TRUE(usedDevice());
}

TEST_F(DropIn, TakesEveryFormOfForward) {
    net.setPreferableTarget(DNN_TARGET_OPENCL);
    const cv::Mat expected = cpuAnswer(input);
    EXPECT_TRUE(matches(net.forward("relu"), expected));
    EXPECT_TRUE(usedDevice());

    cv::UMat single;
    net.forward(single, "relu");
    EXPECT_TRUE(matches(single.getMat(cv::ACCESS_READ), expected));
    EXPECT_TRUE(usedDevice());

    std::vector<cv::Mat> several;
    net.forward(several, support::Names{"conv", "relu"});
    EXPECT_TRUE(matches(several.at(0), cpuAnswer(input, "conv")));
    EXPECT_TRUE(matches(several.at(1), expected));
    EXPECT_TRUE(usedDevice());

    std::vector<std::vector<cv::Mat>> nested;
    net.forward(nested, {"relu"});
    EXPECT_TRUE(matches(nested.at(0).at(0), expected));
    EXPECT_TRUE(usedDevice());
}

TEST_F(DropIn, GivesAFusedLayerNoTime) {
    net.setPreferableTarget(DNN_TARGET_OPENCL);
    net.forward();
    std::vector<double> timings;
    const auto total = static_cast<double>(net.getPerfProfile(timings));
    EXPECT_GT(total, 0);
    EXPECT_EQ(timings, std::vector<double>({total, 0}));

    std::vector<cv::Mat> unfused;
    net.forward(unfused, support::Names{"conv", "relu"});
    net.getPerfProfile(timings);
    EXPECT_GT(timings.at(1), 0);
}

TEST_F(DropIn, KeepsTheInputAcrossChangesOfTarget) {
    uint64_t seed = 1;
    for (const Target target :
         {DNN_TARGET_CPU, DNN_TARGET_OPENCL, DNN_TARGET_OPENCL_FP16, DNN_TARGET_OPENCL, DNN_TARGET_CPU}) {
        SCOPED_TRACE(target);
        cv::Mat frame = randomTensor({1, 3, 16, 16}, ++seed);
        const cv::Mat expected = cpuAnswer((frame - 0.25) * 2);
        net.setInput(frame, seed % 2 == 0 ? "data" : "", 2, cv::Scalar::all(0.25));
        frame = 0;
        net.setPreferableTarget(target);
        EXPECT_TRUE(matches(net.forward(), expected,
                            target == DNN_TARGET_OPENCL_FP16 ? support::Accuracy::Fp16 : support::Accuracy::Fp32));
        EXPECT_EQ(usedDevice(), target != DNN_TARGET_CPU);
    }
}

TEST_F(DropIn, FollowsNewWeightsAndLayers) {
    net.setPreferableTarget(DNN_TARGET_OPENCL);
    net.forward();
    builder.layer("conv").blobs[0] = randomTensor({8, 3, 3, 3});
    net.setParam("conv", 0, builder.layer("conv").blobs[0]);
    EXPECT_TRUE(matches(net.forward(), cpuAnswer(input)));

    LayerParams pooling = support::Parameters{{"pool", "max"}, {"kernel_size", 2}, {"stride", 2}};
    builder.add("Pooling", "pool", {"relu"}, {{"pool", "max"}, {"kernel_size", 2}, {"stride", 2}});
    net.addLayerToPrev("pool", "Pooling", pooling);
    launches = 0;
    EXPECT_TRUE(matches(net.forward(), cpuAnswer(input)));
    EXPECT_TRUE(usedDevice());
}

TEST_F(DropIn, CopiesShareOneShadowWhichGoesWithTheLast) {
    Net copy = net;
    copy.setPreferableTarget(DNN_TARGET_OPENCL);
    EXPECT_TRUE(matches(net.forward(), cpuAnswer(input)));
    EXPECT_TRUE(usedDevice());

    const std::weak_ptr<Layer> layer = net.getLayer("conv");
    releasedBuffers = 0;
    net = builder.build();
    EXPECT_EQ(releasedBuffers, 0);
    copy = Net();
    net.setInput(input);
    EXPECT_GT(releasedBuffers, 0);
    EXPECT_TRUE(layer.expired());
}

TEST_F(DropIn, GivesAProgramsMistakesOpenCVsOwnExceptions) {
    net.setPreferableTarget(DNN_TARGET_OPENCL);
    net.forward();
    EXPECT_THROW(net.setInput(input, "absent"), cv::Exception);
    EXPECT_THROW(net.forward("absent"), cv::Exception);
    launches = 0;
    EXPECT_TRUE(matches(net.forward(), cpuAnswer(input)));
    EXPECT_TRUE(usedDevice());
}

// OpenCV 5 cannot quantize a Net.
#if CV_VERSION_MAJOR < 5
TEST_F(DropIn, RunsAQuantizedNetAsStock) {
    const std::vector<cv::Mat> calibration{input};
    Net expected = builder.build().quantize(calibration, CV_32F, CV_32F);
    Net quantized = net.quantize(calibration, CV_32F, CV_32F);
    quantized.setPreferableTarget(DNN_TARGET_OPENCL);
    quantized.setInput(input);
    expected.setInput(input);
    EXPECT_TRUE(matches(quantized.forward(), expected.forward()));
}
#endif

TEST_F(DropIn, TakesAModel) {
    const cv::Mat image(16, 16, CV_8UC3, cv::Scalar(10, 100, 200));
    Model model(net);
    model.setInputParams(1.0 / 255, image.size());
    model.setPreferableTarget(DNN_TARGET_OPENCL);
    std::vector<cv::Mat> outputs;
    model.predict(image, outputs);
    EXPECT_TRUE(matches(outputs.at(0), cpuAnswer(blobFromImage(image, 1.0 / 255))));
    EXPECT_TRUE(usedDevice());
}

TEST_F(DropIn, TakesNetsOnSeveralThreads) {
    std::vector<std::thread> threads;
    for (uint64_t seed = 1; seed <= 4; ++seed)
        threads.emplace_back([this, seed] {
            const cv::Mat frame = randomTensor({1, 3, 16, 16}, seed);
            for (int round = 0; round < 5; ++round) {
                Net own = builder.build();
                own.setPreferableTarget(DNN_TARGET_OPENCL);
                own.setInput(frame);
                EXPECT_TRUE(matches(own.forward(), cpuAnswer(frame)));
            }
        });
    for (std::thread& thread : threads)
        thread.join();
    EXPECT_GE(launches, 20);
}

} // namespace
