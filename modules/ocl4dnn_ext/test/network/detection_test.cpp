// DetectionOutput over all its parameters.
#include "harness.hpp"

#include <algorithm>
#include <array>

namespace network_test {
namespace {

Parameters usual() {
    return {{"num_classes", 4}, {"share_location", true}, {"background_label_id", 0},   {"nms_threshold", 0.45},
            {"top_k", 40},      {"keep_top_k", 60},       {"code_type", "CENTER_SIZE"}, {"confidence_threshold", 0.3}};
}

//! A lone DetectionOutput with random offsets and scores. Its priors are a constant, as a PriorBox's are.
struct Scene {
    Scene(const Parameters& parameters, int priorCount, int batch) {
        const int classes = parameters.get<int>("num_classes");
        const int boxesPerPrior = parameters.get<bool>("share_location") ? 1 : classes;
        const double reach = parameters.get<bool>("variance_encoded_in_target", false) ? 0.2 : 1;
        inputs = {randomTensor({batch, priorCount * boxesPerPrior * 4}, 1, -reach, reach),
                  randomTensor({batch, priorCount * classes}, 2, 0, 1)};
        Names sources{builder.input("loc"), builder.input("conf"),
                      builder.add("Const", "priors", {}, {}, {priors(parameters, priorCount)})};
        if (!parameters.get<bool>("normalized_bbox", true)) {
            sources.push_back(builder.input("image"));
            inputs.push_back(randomTensor({batch, 1, 24, 32}));
        }
        builder.add("DetectionOutput", "detections", sources, parameters);
    }

    //! Some reach beyond the image, for `clip` to act on.
    static cv::Mat priors(const Parameters& parameters, int count) {
        const bool withVariances = !parameters.get<bool>("variance_encoded_in_target", false);
        const float side = parameters.get<bool>("normalized_bbox", true) ? 1 : 32;
        cv::Mat blob = randomTensor({1, withVariances ? 2 : 1, count * 4}, 3, 0.05, 0.2);
        cv::RNG random(4);
        for (int prior = 0; prior < count; ++prior) {
            const float x = random.uniform(-0.1F, 0.9F);
            const float y = random.uniform(-0.1F, 0.9F);
            blob.ptr<cv::Vec4f>()[prior] =
                side * cv::Vec4f(x, y, x + random.uniform(0.1F, 0.5F), y + random.uniform(0.1F, 0.5F));
        }
        return blob;
    }

    cv::Mat runOnDevice() const {
        Net net = onDevice(builder.build());
        for (size_t i = 0; i < inputs.size(); ++i)
            net.setInput(inputs[i], builder.inputNames()[i]);
        cv::Mat detections = net.forward().clone();
        EXPECT_TRUE(ranOnDevice(net));
        return detections;
    }

    cv::Mat runOnCpu() const { return cpuAnswer(builder, inputs).outputs[0].blob; }

    NetBuilder builder;
    Blobs inputs;
};

//! Both sides get the very same scores, so the comparison is not told them, and excuses no tie.
void check(const Parameters& parameters, int priors = 131, int batch = 2) {
    const Scene scene(parameters, priors, batch);
    SCOPED_TRACE(testing::Message() << priors << " priors, batch " << batch << '\n' << scene.builder.describe());
    ASSERT_GT(support::countDetections(scene.runOnCpu()), 0);
    expectMatches(scene.builder, scene.inputs);
}

using Row = std::array<float, 7>;

//! By image, label and left edge, without the padding.
cv::Mat sortedRows(const cv::Mat& detections) {
    std::vector<Row> rows(detections.ptr<Row>(), detections.ptr<Row>() + support::countDetections(detections));
    std::sort(rows.begin(), rows.end());
    return cv::Mat(static_cast<int>(rows.size()), 7, CV_32F, rows.data()).clone();
}

TEST(DetectionOutput, PriorAndClassCounts) {
    for (const int priors : {1, 2, 63, 257, 3001})
        for (const int classes : {2, 5})
            check(usual().with({{"num_classes", classes}, {"confidence_threshold", 0.01}}), priors, 3);
    check(usual().with({{"num_classes", 91}}), 67);
}

TEST(DetectionOutput, CutOffs) {
    for (const int topK : {-1, 1, 7, 1000})
        for (const int keepTopK : {1, 9, 700})
            check(usual().with({{"top_k", topK}, {"keep_top_k", keepTopK}}));
    for (const double threshold : {0.0, 0.97})
        check(usual().with({{"confidence_threshold", threshold}}));
    for (const double overlap : {0.01, 0.8, 1.0})
        check(usual().with({{"nms_threshold", overlap}}));
}

TEST(DetectionOutput, ThousandsOfCandidatesWithoutTopK) {
    check(usual().with({{"top_k", -1}, {"keep_top_k", 2000}, {"confidence_threshold", 0.0}}), 5003, 1);
}

TEST(DetectionOutput, BoxCodings) {
    for (const char* code : {"CENTER_SIZE", "CORNER"})
        for (const bool clip : {false, true}) {
            const Parameters parameters = usual().with({{"code_type", code}, {"clip", clip}});
            check(parameters);
            check(parameters.with({{"variance_encoded_in_target", true}}));
            check(parameters.with({{"loc_pred_transposed", true}}));
            check(parameters.with({{"normalized_bbox", false}}));
            check(parameters.with({{"share_location", false}}));
        }
}

TEST(DetectionOutput, LabelsAndOrder) {
    for (const int background : {2, 3, 4})
        check(usual().with({{"background_label_id", background}}));
    check(usual().with({{"background_label_id", -1}, {"share_location", false}}));
    check(usual().with({{"num_classes", 1}, {"background_label_id", 1}}));
    for (const int keepTopK : {11, 500})
        check(usual().with({{"group_by_classes", true}, {"keep_top_k", keepTopK}}));
    check(usual().with({{"eta", 0.5}, {"nms_threshold", 0.7}}));
}

TEST(DetectionOutput, ImagesWithoutDetectionsLeaveNoGap) {
    Scene scene(usual(), 31, 4);
    scene.inputs[1].row(0).setTo(0);
    scene.inputs[1].row(2).setTo(0);
    expectMatches(scene.builder, scene.inputs);
}

TEST(DetectionOutput, RowsOfAnEarlierFrameAreCleared) {
    Scene scene(usual(), 131, 2);
    Net net = onDevice(scene.builder.build());
    for (int frame = 0; frame < 3; ++frame) {
        expectFrameMatches(net, scene.builder, scene.inputs);
        scene.inputs[1] *= 0.31;
    }
}

TEST(DetectionOutput, LowerPriorWinsATieAndTheThresholdIsStrict) {
    for (const int topK : {40, 170, -1}) {
        Scene scene(usual().with({{"confidence_threshold", 0.5}, {"top_k", topK}, {"keep_top_k", 1500}}), 500, 2);
        for (float& score : cv::Mat_<float>(scene.inputs[1]))
            score = std::floor(score * 8) / 8;
        EXPECT_TRUE(matches(sortedRows(scene.runOnDevice()), sortedRows(scene.runOnCpu()))) << "top_k " << topK;
    }
}

TEST(DetectionOutput, NegativeScoresAboveANegativeThreshold) {
    Scene scene(usual().with({{"confidence_threshold", -0.5}, {"keep_top_k", 100}}), 131, 2);
    scene.inputs[1] -= 0.9;
    expectMatches(scene.builder, scene.inputs);
}

TEST(DetectionOutput, InvertedBoxesHaveNoArea) {
    Scene scene(usual().with({{"code_type", "CORNER"}}), 131, 2);
    scene.inputs[0] *= 4;
    expectMatches(scene.builder, scene.inputs);
}

TEST(DetectionOutput, KeepTopKOfMinusOneKeepsEveryBox) {
    const cv::Mat all = Scene(usual().with({{"keep_top_k", -1}}), 131, 2).runOnDevice();
    const cv::Mat roomy = Scene(usual().with({{"keep_top_k", 1000}}), 131, 2).runOnCpu();
    EXPECT_TRUE(matches(sortedRows(all), sortedRows(roomy)));
}

} // namespace
} // namespace network_test
