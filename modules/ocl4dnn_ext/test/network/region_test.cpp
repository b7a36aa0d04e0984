// YOLO's head.
#include "harness.hpp"

namespace network_test {
namespace {

constexpr int anchors = 3;
constexpr int cellLength = 9;

NetBuilder head(const Parameters& parameters, bool anchorsAreInPixels = true) {
    NetBuilder builder;
    builder.add("Permute", "cells", {builder.input()}, {{"order", ints({0, 2, 3, 1})}});
    builder.add("Region", "region", anchorsAreInPixels ? Names{"cells", "data"} : Names{"cells"},
                parameters.with({{"anchors", anchors}, {"classes", cellLength - 5}}),
                {randomTensor({1, 2 * anchors}, 1, 1, 3)});
    return builder;
}

cv::Mat input(int batch, double low = -2, double high = 2) {
    return randomTensor({batch, anchors * cellLength, 5, 7}, batch, low, high);
}

int countScores(const cv::Mat& cells) {
    return cv::countNonZero(cells.reshape(1, static_cast<int>(cells.total() / cellLength)).colRange(5, cellLength));
}

TEST(Region, Decodes) {
    for (const char* activation : {"logistic", "softmax"}) {
        const Parameters parameters{{activation, true}, {"nms_threshold", 0.0}};
        expectMatches(head(parameters), {input(1)});
        expectMatches(head(parameters.with({{"thresh", 0.0}}), false), {input(2)});
        expectMatches(head(parameters.with({{"scale_x_y", 1.2}, {"classfix", -1}, {"thresh", 0.1}})), {input(3)});
    }
}

TEST(Region, Suppresses) {
    const Parameters parameters{{"softmax", true}, {"thresh", 0.01}};
    const auto keptWith = [&](double overlap) {
        const NetBuilder builder = head(parameters.with({{"nms_threshold", overlap}}), false);
        expectMatches(builder, {input(2)});
        return countScores(cpuAnswer(builder, {input(2)}).outputs[0].blob);
    };
    EXPECT_LT(keptWith(0.1), keptWith(0.45));
    EXPECT_LT(keptWith(0.45), keptWith(0));
}

TEST(Region, NewCoordinates) {
    for (const int classFix : {0, -1}) {
        const NetBuilder builder =
            head({{"logistic", true}, {"new_coords", 1}, {"scale_x_y", 2.0}, {"classfix", classFix}});
        const cv::Mat activated = input(1, 0, 1);
        const Reference reference = cpuAnswer(builder, {activated}, {"cells", "region"});
        // The CPU target never writes the objectness in this form.
        const cv::Mat expected = reference.outputs[1].blob;
        reference.outputs[0].blob.reshape(1, {expected.rows, cellLength}).col(4).copyTo(expected.col(4));
        Net net = onDevice(builder.build());
        net.setInput(activated);
        EXPECT_TRUE(matches(net.forward(), expected));
        EXPECT_TRUE(ranOnDevice(net));
    }
}

// It turns the layer's own suppression off, through a public field.
TEST(Region, ServesDetectionModel) {
    NetBuilder builder;
    builder.convolution("conv", builder.input(), 3, anchors * cellLength, {{"kernel_size", 8}, {"stride", 8}});
    builder.add("Permute", "cells", {"conv"}, {{"order", ints({0, 2, 3, 1})}});
    builder.add("Region", "region", {"cells"},
                {{"anchors", anchors}, {"classes", cellLength - 5}, {"logistic", true}, {"nms_threshold", 0.1}},
                {randomTensor({1, 2 * anchors}, 1, 1, 3)});
    cv::Mat frame(40, 56, CV_8UC3);
    cv::RNG(1).fill(frame, cv::RNG::UNIFORM, 0, 256);
    const auto scoresFrom = [&](const Net& net) {
        cv::dnn::DetectionModel model(net);
        model.setInputParams(1 / 127.5, frame.size(), cv::Scalar::all(127.5));
        std::vector<int> labels;
        std::vector<float> scores;
        std::vector<cv::Rect> boxes;
        model.detect(frame, labels, scores, boxes, 0.3F);
        return cv::Mat(scores).clone();
    };
    const Net net = onDevice(builder.build());
    EXPECT_TRUE(matches(scoresFrom(net), scoresFrom(builder.build())));
    EXPECT_TRUE(ranOnDevice(net));
}

} // namespace
} // namespace network_test
