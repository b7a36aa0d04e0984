// What keeps FP16 within its tolerance: the tensors that stay FP32 by rule, and those that sampling moves.
#include "harness.hpp"

#include "support/files.hpp"
#include "support/models.hpp"
#include "support/opencv_version.hpp"

#include <filesystem>

namespace network_test {
namespace {

namespace fs = std::filesystem;

std::string reasonsOf(const Net& net) {
    return testing::PrintToString(engine::report(net).fallbackReasons);
}

double errorOf(Net& net, const NetBuilder& builder, const cv::Mat& input) {
    const Reference reference = cpuAnswer(builder, {input});
    net.setInput(input);
    return reference.compare(forward(net, reference.layers()), Accuracy::Fp16).error;
}

std::string pooled(NetBuilder& builder, const std::string& name, const std::string& from) {
    return builder.add("Pooling", name, {from}, {{"pool", "ave"}, {"kernel_size", 2}, {"stride", 1}});
}

// "raised" holds values near 1000, of which "lowered" needs the last digits.
class Sampling : public testing::Test {
protected:
    Sampling() {
        pooled(builder, "first", builder.input());
        builder.add("Power", "raised", {pooled(builder, "second", "first")}, {{"shift", 1000.0}});
        builder.add("Power", "lowered", {pooled(builder, "third", "raised")}, {{"shift", -1000.0}});
        pooled(builder, "last", pooled(builder, "fourth", "lowered"));
        options.precision = engine::PRECISION_FP16;
        options.strict = true;
        options.cacheDirectory = (support::scratchFolder() / "sampling").string();
        fs::remove_all(fs::path(options.cacheDirectory) / "ocl4dnn_ext" / "precision");
    }

    Net fresh() const {
        Net net = builder.build();
        engine::accelerate(net, options);
        return net;
    }

    NetBuilder builder;
    engine::Options options;
    const cv::Mat input = randomTensor({1, 4, 12, 12});
    // Its last digits do not count, beside results of this size.
    const cv::Mat harmless = randomTensor({1, 4, 12, 12}, 1, 500, 900);
};

TEST_F(Sampling, MovesOnlyTheTensorThatMatters) {
    Net net = fresh();
    EXPECT_LT(errorOf(net, builder, input), 2.5e-3);
    EXPECT_EQ(engine::report(net).precision, engine::PRECISION_FP16);
    const Names reasons = engine::report(net).fallbackReasons;
    ASSERT_EQ(reasons.size(), 1U);
    EXPECT_EQ(reasons[0].substr(reasons[0].rfind(": ")), ": 'raised'");
    EXPECT_LT(errorOf(net, builder, randomTensor({2, 4, 9, 15}, 2)), 2.5e-3);
    EXPECT_GT(engine::profile(net, 1).launches, 0);
}

TEST_F(Sampling, CanBeTurnedOff) {
    options.fp16Sampling = false;
    Net net = fresh();
    EXPECT_GT(errorOf(net, builder, input), 1e-2);
    EXPECT_TRUE(ranOnDevice(net, Accuracy::Fp16));
}

TEST_F(Sampling, ItsFindingServesTheNextNetOfThatModel) {
    Net first = fresh();
    errorOf(first, builder, harmless);
    EXPECT_EQ(reasonsOf(first), "{}");
    errorOf(first, builder, input);

    Net second = fresh();
    errorOf(second, builder, harmless);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "'raised'", reasonsOf(second));

    builder.add("ReLU", "other", {"last"});
    Net other = fresh();
    errorOf(other, builder, harmless);
    EXPECT_EQ(reasonsOf(other), "{}");
}

TEST_F(Sampling, TakesAFrameOfANewMagnitudeAtOnce) {
    Net net = fresh();
    for (int frame = 0; frame < 12; ++frame)
        errorOf(net, builder, harmless);
    EXPECT_LT(errorOf(net, builder, input), 2.5e-3);
}

TEST_F(Sampling, ComesBackAtGrowingIntervals) {
    // A half holds 1001 exactly, and the inputs have one magnitude.
    const cv::Mat exact(support::shapeOf(input), CV_32F, cv::Scalar(1));
    const cv::Mat inexact(support::shapeOf(input), CV_32F, cv::Scalar(1.2));
    Net net = fresh();
    for (int frame = 1; frame < 80; ++frame)
        errorOf(net, builder, frame <= 10 ? exact : inexact);
    EXPECT_EQ(reasonsOf(net), "{}");
    EXPECT_LT(errorOf(net, builder, inexact), 2.5e-3);
}

TEST_F(Sampling, BlamesNoTensorForATie) {
    builder = NetBuilder();
    builder.add("Arg", "largest", {pooled(builder, "first", builder.input())}, {{"op", "max"}, {"axis", 1}});
    const cv::Mat nearlyEqual = randomTensor({1, 4, 12, 12}, 1, 1, 1.0002);
    Net net = fresh();
    net.setInput(nearlyEqual);
    const cv::Mat found = net.forward();
    EXPECT_FALSE(cpuAnswer(builder, {nearlyEqual}).compare({found}).matches());
    EXPECT_EQ(reasonsOf(net), "{}");
}

TEST(Fp16, ANonFiniteOutputIsTreatedAsAnOverflow) {
    // The logarithm's operand is an FP32 sum, but of halves that round to zero.
    NetBuilder builder;
    builder.add("Log", "log", {pooled(builder, "second", pooled(builder, "first", builder.input()))});
    Net net = onDevice(builder.build(), Accuracy::Fp16);
    EXPECT_LT(errorOf(net, builder, randomTensor({1, 4, 90, 90}, 1, 1e-10, 1e-9)), 1e-4);
    EXPECT_EQ(engine::report(net).precision, engine::PRECISION_FP32);
    EXPECT_PRED_FORMAT2(testing::IsSubstring, "NaN or an infinity", reasonsOf(net));
}

TEST(Fp16, AnInfinityHidesNoOverflowBesideIt) {
    NetBuilder builder;
    builder.add("Power", "scaled", {builder.input()}, {{"scale", 2.0}});
    builder.add("Pooling", "pool", {"scaled"}, {{"pool", "max"}, {"kernel_size", 1}});
    cv::Mat input(Shape{1, 16, 1, 1}, CV_32F, cv::Scalar(-INFINITY));
    input.ptr<float>()[1] = 1e5;
    Net net = onDevice(builder.build(), Accuracy::Fp16);
    net.setInput(input);
    EXPECT_EQ(net.forward().ptr<float>()[1], 2e5);
}

TEST(Fp16, SquaresAndExponentialsAreStoredAsFloats) {
    for (const auto& [type, parameters, scale] :
         {std::tuple("Power", Parameters{{"power", 2.0}}, 1e-5), {"Exp", Parameters{{"shift", -25.0}}, 1.0}}) {
        NetBuilder builder;
        builder.add(type, "tiny", {builder.input()}, parameters);
        builder.add("Power", "large", {pooled(builder, "mean", "tiny")}, {{"scale", 1e10}});
        expectMatches(builder, {randomTensor({1, 4, 6, 6}) * scale}, Accuracy::Fp16);
    }
}

void print(const std::string& name, double error, const Net& net) {
    std::cout << name << ": error " << error << ", fallbacks " << reasonsOf(net) << std::endl;
}

class TrainedInFp16 : public testing::Test {
protected:
    void SetUp() override {
        if (!support::haveTestData())
            GTEST_SKIP() << "OCL4DNN_TEST_DATA does not name a folder of trained models; see perf/README.md";
    }
};

// A score within the tolerance of the threshold may be zero on either side.
void excuseCutOff(cv::Mat& actual, const cv::Mat& expected, float threshold) {
    const cv::Mat larger = cv::max(actual, expected);
    expected.copyTo(actual, (cv::min(actual, expected) == 0) & (cv::abs(larger - threshold) <= 1e-2));
}

TEST_F(TrainedInFp16, OnEveryPhoto) {
    for (const std::string name : {"mobilenet_ssd_voc_caffe", "ssd_mobilenet_v1_face_tf", "res10_face_ssd_tf",
                                   "yuface_v1", "wechat_qr_ssd", "squeezenet_v1_1", "yolo_fastest"}) {
        if (!support::canReadTrainedModel(name))
            continue;
        support::Model model = support::trainedModel(name);
        Net net = sampledInFp16(model.freshNet());
        double largest = 0;
        for (int photo = 0; photo < support::photoCount; ++photo) {
            const Reference reference = model.reference(model.size(), 1, photo);
            net.setInput(model.input(model.size(), 1, photo));
            Blobs outputs = forward(net, reference.layers());
            for (size_t index = 0; name == "yolo_fastest" && index < outputs.size(); ++index)
                excuseCutOff(outputs[index], reference.outputs[index].blob, 0.2F);
            const support::Comparison found = reference.compare(outputs, Accuracy::Fp16);
            EXPECT_TRUE(matches(found)) << name << ", photo " << photo;
            largest = std::max(largest, found.error);
        }
        print(name, largest, net);
        EXPECT_TRUE(name != "mobilenet_ssd_voc_caffe" || ranOnDevice(net, Accuracy::Fp16));
    }
}

// Against FP32, since OpenCV 4.6 cannot run these. Other tests compare that with ONNX Runtime or a later release.
void expectPhotosMatch(const std::string& file, int side, double scale = 1, double shift = 0) {
    Net exact = engine::readNet((fs::path(std::getenv("OCL4DNN_TEST_DATA")) / "models" / file).string());
    Net net = sampledInFp16(exact);
    double largest = 0;
    for (int photo = 0; photo <= support::photoCount; ++photo) {
        cv::Mat input;
        support::photoAsBlob(photo, {side, side}).convertTo(input, CV_32F, scale, shift);
        for (Net* each : {&exact, &net})
            each->setInput(input);
        const Reference reference = support::cpuReference(exact);
        const support::Comparison found = reference.compare(forward(net, reference.layers()), Accuracy::Fp16);
        EXPECT_TRUE(matches(found)) << file << ", photo " << photo;
        largest = std::max(largest, found.error);
    }
    print(file, largest, net);
}

TEST_F(TrainedInFp16, OnnxModelsOnEveryPhoto) {
    expectPhotosMatch("ppocr_det/ppocr_v4_det.onnx", 160, 1 / 127.5, -1);
    expectPhotosMatch("yolox_nano/yolox_nano.onnx", 416);
    for (const std::string form : {"n_320_320", "qdq", "qop"})
        expectPhotosMatch("yunet/yunet_" + form + ".onnx", 320);
}

TEST_F(TrainedInFp16, TfLiteModelsOnEveryPhoto) {
    if (CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 8)
        GTEST_SKIP() << "this OpenCV has no importer for them";
    expectPhotosMatch("mediapipe/face_detection_short_range.tflite", 128, 1 / 255.0);
    expectPhotosMatch("mediapipe/selfie_segmentation.tflite", 256, 1 / 255.0);
}

TEST_F(TrainedInFp16, TheVoiceDetectorAtEveryGain) {
    const support::WorkedExample voice = support::voiceDetector();
    Net cpu = voice.load();
    Net net = sampledInFp16(voice.load());
    double largest = 0;
    for (const double gain : {0.0001, 1.0, 0.1, 0.03, 0.01, 0.003, 0.001, 0.0003}) {
        for (Net* each : {&cpu, &net})
            each->setInput(voice.input * gain);
        const support::Comparison found = support::compareTensors(net.forward(), cpu.forward(), Accuracy::Fp16);
        EXPECT_TRUE(matches(found)) << "gain " << gain;
        largest = std::max(largest, found.error);
    }
    print("silero", largest, net);
}

} // namespace
} // namespace network_test
