// An accelerated Net behaves as any Net.
#include "harness.hpp"

#include "support/opencv_version.hpp"
#include "support/seeded_networks.hpp"

#include <cstring>
#include <future>

namespace network_test {
namespace {

// OpenCV 5 hands unscaled bytes to the layers as they are, and a convolution refuses them.
constexpr double byteScale = CV_VERSION_MAJOR < 5 ? 1 : 2;

class Api : public testing::Test {
protected:
    cv::Mat expected(const std::string& layer) const { return cpuAnswer(builder, {input}, {layer}).outputs[0].blob; }

    //! Gives the accelerated Net and a fresh CPU one the same setInput.
    void expectSameAfterSetInput(cv::InputArray blob, double scale = 1, const cv::Scalar& mean = {}) {
        Net cpu = builder.build();
        cv::Mat floats;
        blob.getMat().convertTo(floats, CV_32F);
        cpu.setInput(floats, "data", scale, mean);
        net.setInput(blob, "data", scale, mean);
        EXPECT_TRUE(matches(net.forward(), cpu.forward()));
        EXPECT_TRUE(ranOnDevice(net));
    }

    static cv::Mat bytes(uint64_t seed) {
        cv::Mat converted;
        randomTensor({2, 3, 9, 11}, seed, 0, 255).convertTo(converted, CV_8U);
        return converted;
    }

    NetBuilder builder = smallNetwork();
    Net net = onDevice(builder.build());
    cv::Mat input = randomTensor({2, 3, 9, 11});
};

TEST_F(Api, EveryForwardOverload) {
    net.setInput(input);
    EXPECT_TRUE(matches(net.forward(), expected("right")));
    EXPECT_TRUE(matches(net.forward("left"), expected("left")));

    cv::Mat single;
    net.forward(single, "pool");
    EXPECT_TRUE(matches(single, expected("pool")));
    cv::UMat unified;
    net.forward(unified, "left");
    EXPECT_TRUE(matches(unified.getMat(cv::ACCESS_READ), expected("left")));

    Blobs ports;
    net.forward(ports, "right");
    EXPECT_TRUE(matches(ports.at(0), expected("right")));
    std::vector<cv::UMat> unifiedPorts;
    net.forward(unifiedPorts, "pool");
    EXPECT_TRUE(matches(unifiedPorts.at(0).getMat(cv::ACCESS_READ), expected("pool")));

    const Names layers{"right", "conv1", "left"};
    EXPECT_TRUE(matches(cpuAnswer(builder, {input}, layers).compare(forward(net, layers))));
    std::vector<Blobs> nested;
    net.forward(nested, layers);
    ASSERT_EQ(nested.size(), layers.size());
    for (size_t i = 0; i < layers.size(); ++i)
        EXPECT_TRUE(matches(nested[i].at(0), expected(layers[i])));
    EXPECT_TRUE(ranOnDevice(net));
}

TEST_F(Api, AnyLayerByNameAndAllAtOnce) {
    for (const std::string& layer : net.getLayerNames())
        expectFrameMatches(net, builder, {input}, {layer});
    expectFrameMatches(net, builder, {input}, net.getLayerNames());
}

TEST_F(Api, KeepsNamesIdsAndShapes) {
    const Net original = builder.build();
    EXPECT_EQ(net.getLayerNames(), original.getLayerNames());
    EXPECT_EQ(net.getUnconnectedOutLayersNames(), original.getUnconnectedOutLayersNames());
    for (const std::string& layer : original.getLayerNames()) {
        const int id = original.getLayerId(layer);
        EXPECT_EQ(net.getLayerId(layer), id);
        EXPECT_EQ(support::layerShapes(net, {support::shapeOf(input)}, id).outputs.at(0),
                  support::shapeOf(expected(layer)));
    }
}

TEST_F(Api, SizeBatchAndOutputsChangeBetweenFrames) {
    uint64_t seed = 0;
    for (const Shape& shape :
         std::vector<Shape>{{1, 3, 8, 8}, {1, 3, 8, 8}, {3, 3, 8, 8}, {1, 3, 21, 5}, {1, 3, 5, 21}, {1, 3, 8, 8}})
        for (const Names& layers : std::vector<Names>{{"left"}, {"bn1", "right"}, {"left"}})
            expectFrameMatches(net, builder, {randomTensor(shape, ++seed)}, layers);
}

TEST_F(Api, LargeOutputsOutliveOtherRequestsAndTheNet) {
    input = randomTensor({2, 3, 70, 70});
    net.setInput(input);
    const cv::Mat held = net.forward("conv1");
    net.setInput(randomTensor({2, 3, 70, 70}, 2));
    net.forward("left");
    EXPECT_FALSE(matches(net.forward("conv1"), held));
    net = Net();
    EXPECT_TRUE(matches(held, expected("conv1")));
}

TEST_F(Api, ScaleAndMean) {
    expectSameAfterSetInput(input, 0.5);
    expectSameAfterSetInput(input, 2, {0.1, -0.2, 0.3});
    expectSameAfterSetInput(input, 1, cv::Scalar::all(0.7));
}

TEST_F(Api, EightBitInput) {
    expectSameAfterSetInput(bytes(1), byteScale);
    expectSameAfterSetInput(bytes(2), 1 / 127.5, {104, 117, 123});
}

TEST_F(Api, UMatInput) {
    expectSameAfterSetInput(input.getUMat(cv::ACCESS_READ));
}

TEST_F(Api, KindsOfInputAlternateOnOneNet) {
    for (uint64_t round = 1; round <= 2; ++round) {
        const cv::Mat floats = randomTensor({2, 3, 9, 11}, round);
        expectSameAfterSetInput(floats);
        expectSameAfterSetInput(bytes(round), 0.01, {1, 2, 3});
        expectSameAfterSetInput(floats.getUMat(cv::ACCESS_READ), 3);
        expectSameAfterSetInput(bytes(round + 2), byteScale);
        expectSameAfterSetInput(floats, 1, {1, 0, -1});
    }
}

TEST_F(Api, InputIsCopiedAndServesSeveralForwards) {
    cv::Mat reused = input.clone();
    net.setInput(reused);
    reused.setTo(0);
    EXPECT_TRUE(matches(net.forward("left"), expected("left")));
    EXPECT_TRUE(matches(net.forward("left"), expected("left")));
    EXPECT_TRUE(matches(net.forward("conv1"), expected("conv1")));
}

TEST_F(Api, InputThatIsAViewOfALargerBlob) {
    const cv::Mat whole = randomTensor({2, 3, 12, 14});
    expectSameAfterSetInput(whole(std::vector<cv::Range>{cv::Range::all(), cv::Range::all(), {1, 10}, {2, 13}}));
}

TEST_F(Api, SeveralNamedInputs) {
    NetBuilder twoInputs;
    twoInputs.convolution("conv", twoInputs.input("image"), 3, 5, {{"kernel_size", 3}, {"pad", 1}});
    twoInputs.add("Eltwise", "sum", {"conv", twoInputs.input("offset")});
    Net both = onDevice(twoInputs.build());
    expectFrameMatches(both, twoInputs, {input, randomTensor({2, 5, 9, 11}, 2)});

    const cv::Mat offset = randomTensor({2, 5, 9, 11}, 3);
    both.setInput(offset, "offset", 2);
    EXPECT_TRUE(matches(cpuAnswer(twoInputs, {input, offset * 2}).compare({both.forward()})));
}

TEST_F(Api, PerfProfileHasATimeForEachLayer) {
    net.setInput(input);
    net.forward();
    std::vector<double> timings;
    EXPECT_GT(net.getPerfProfile(timings), 0);
    EXPECT_EQ(timings.size(), net.getLayerNames().size());
}

TEST_F(Api, ReportAndProfileDescribeTheLastForward) {
    EXPECT_NE(engine::report(net).device, "");
    EXPECT_TRUE(engine::report(net).steps.empty());
    expectFrameMatches(net, builder, {input});
    const engine::Report profile = engine::profile(net, 3);
    int launches = 0;
    Names layers;
    for (const engine::StepReport& step : profile.steps) {
        launches += step.launches;
        layers.insert(layers.end(), step.layers.begin(), step.layers.end());
        EXPECT_GT(step.microseconds, 0);
        EXPECT_NE(step.origin, "");
    }
    EXPECT_EQ(launches, engine::report(net).launches);
    for (const std::string& layer : net.getLayerNames())
        EXPECT_GE(std::count(layers.begin(), layers.end(), layer), 1) << layer;
    EXPECT_GT(profile.weightBytes, 0U);
    EXPECT_GT(profile.workingBytes, 0U);
    expectFrameMatches(net, builder, {input});
}

TEST_F(Api, SetParamBeforeTheFirstForward) {
    const cv::Mat weights = builder.normal({6, 8, 1, 1}, 1);
    EXPECT_TRUE(matches(net.getParam(net.getLayerId("right")), builder.layer("right").blobs[0]));
    net.setParam(net.getLayerId("right"), 0, weights);
    builder.layer("right").blobs[0] = weights;
    expectFrameMatches(net, builder, {input});
}

TEST_F(Api, SetParamBetweenFrames) {
    expectFrameMatches(net, builder, {input});
    const cv::Mat weights = builder.normal({8, 3, 3, 3}, 1);
    net.setParam(net.getLayerId("conv1"), 0, weights);
    builder.layer("conv1").blobs[0] = weights;
    expectFrameMatches(net, builder, {input});
}

TEST_F(Api, SetParamWithTheSameBlobEdited) {
    expectFrameMatches(net, builder, {input});
    cv::Mat weights = net.getParam(net.getLayerId("conv1"));
    weights *= 2;
    net.setParam(net.getLayerId("conv1"), 0, weights);
    builder.layer("conv1").blobs[0] = weights.clone();
    expectFrameMatches(net, builder, {input});
}

TEST_F(Api, FirstLayersOfTwoSizesEachGetTheirOwnKernel) {
    NetBuilder stem;
    stem.convolution("fine", stem.input(), 3, 8, {{"kernel_size", 3}, {"pad", 1}});
    stem.convolution("coarse", "data", 3, 8, {{"kernel_size", 5}, {"pad", 2}});
    Net both = onDevice(stem.build());
    expectFrameMatches(both, stem, {input});
    const std::vector<engine::StepReport> steps = engine::report(both).steps;
    EXPECT_EQ(steps.at(0).layers.size(), 1U);
    EXPECT_EQ(steps.at(1).layers.size(), 1U);
}

TEST_F(Api, SetPreferableTargetAfterwards) {
    uint64_t seed = 0;
    for (const cv::dnn::Target target : {cv::dnn::DNN_TARGET_OPENCL, cv::dnn::DNN_TARGET_CPU}) {
        net.setPreferableBackend(cv::dnn::DNN_BACKEND_OPENCV);
        net.setPreferableTarget(target);
        expectFrameMatches(net, builder, {randomTensor({1, 3, 8, 8}, ++seed)});
        expectFrameMatches(net, builder, {randomTensor({1, 3, 8, 8}, ++seed)}, {"bn1"});
    }
}

TEST_F(Api, FusionTurnedOffAfterwards) {
    net.enableFusion(false);
    expectFrameMatches(net, builder, {input});
    expectFrameMatches(net, builder, {input}, {"bn1"});
}

TEST_F(Api, AcceleratingAgainTakesTheNewOptions) {
    expectFrameMatches(net, builder, {input});
    net = onDevice(net, Accuracy::Fp16);
    expectFrameMatches(net, builder, {input}, {}, Accuracy::Fp16);
}

TEST_F(Api, NetThatAlreadyRanOnTheCpu) {
    Net used = builder.build();
    used.setInput(input);
    used.forward();
    net = onDevice(used);
    expectFrameMatches(net, builder, {input});
    expectFrameMatches(net, builder, {randomTensor({1, 3, 6, 7})}, {"conv1", "left"});

    EXPECT_TRUE(matches(used.forward(), expected("right")));
    EXPECT_THROW(engine::report(used), cv::Exception);
}

TEST_F(Api, NetsRunSideBySideInThreads) {
    std::vector<std::future<void>> threads;
    for (int thread = 0; thread < 4; ++thread)
        threads.push_back(std::async(std::launch::async, [this, thread] {
            Net own = onDevice(builder.build());
            for (int frame = 0; frame < 5; ++frame)
                expectFrameMatches(own, builder, {randomTensor({1, 3, 8 + thread, 8}, frame + 1)});
        }));
    for (std::future<void>& thread : threads)
        thread.get();
}

TEST(DetectionModel, FindsTheCpusObjects) {
    const NetBuilder builder = support::mobileNetSsd();
    cv::Mat frame(300, 300, CV_8UC3);
    cv::RNG(1).fill(frame, cv::RNG::UNIFORM, 0, 256);
    struct Objects {
        std::vector<int> labels;
        std::vector<float> scores;
        std::vector<cv::Rect> boxes;
    };
    const auto detect = [&frame](const Net& net) {
        cv::dnn::DetectionModel model(net);
        model.setInputParams(1 / 127.5, {300, 300}, cv::Scalar::all(127.5));
        Objects objects;
        model.detect(frame, objects.labels, objects.scores, objects.boxes, 0.4F);
        return objects;
    };
    const Net net = onDevice(builder.build());
    const Objects actual = detect(net);
    const Objects expected = detect(builder.build());
    EXPECT_TRUE(ranOnDevice(net));
    ASSERT_FALSE(expected.labels.empty());
    ASSERT_EQ(actual.labels, expected.labels);
    EXPECT_TRUE(matches(cv::Mat(actual.scores), cv::Mat(expected.scores)));
    // Each corner is truncated to a whole pixel.
    for (size_t i = 0; i < expected.boxes.size(); ++i) {
        EXPECT_LT(cv::norm(actual.boxes[i].tl() - expected.boxes[i].tl()), 2);
        EXPECT_LT(cv::norm(actual.boxes[i].br() - expected.boxes[i].br()), 2);
    }
}

TEST(Repeatability, SameInputGivesSameBits) {
    const NetBuilder builder = support::mobileNetSsd();
    Blobs first;
    for (int instance = 0; instance < 2; ++instance) {
        Net net = onDevice(builder.build());
        for (const uint64_t seed : {1, 2, 1, 1}) {
            net.setInput(randomTensor({1, 3, 300, 300}, seed));
            const Blobs outputs = forward(net, {"mbox_conf_flatten", "detection_out"});
            for (size_t i = 0; i < outputs.size() && seed == 1; ++i) {
                if (first.size() == i)
                    first.push_back(outputs[i].clone());
                EXPECT_EQ(std::memcmp(outputs[i].data, first[i].data, first[i].total() * sizeof(float)), 0);
            }
        }
    }
    EXPECT_GT(support::countDetections(first.at(1)), 0);
}

} // namespace
} // namespace network_test
