#include "perf/rows.hpp"

#include "support/seeded_networks.hpp"

namespace perf {
namespace {

using support::Model;

Row nativeRow(const std::string& id, Model model) {
    const cv::Size size = model.size();
    return {id, std::make_shared<Model>(std::move(model)), size};
}

Model trainedOrSeeded(const std::string& name, support::NetBuilder (*make)(), cv::Size size) {
    return support::haveTestData() ? support::trainedModel(name) : support::seededModel(make, size);
}

//! With a threshold of zero, every prior of every class is a candidate.
Model withEveryCandidate(support::NetBuilder (*make)()) {
    const auto makeUnfiltered = [make] {
        support::NetBuilder builder = make();
        builder.layer("detection_out").set("confidence_threshold", 0.0);
        return builder;
    };
    return support::seededModel(makeUnfiltered, {300, 300});
}

} // namespace

std::vector<Row> allRows() {
    const Row mobileNet =
        nativeRow("mobilenet", trainedOrSeeded("mobilenet_ssd_voc_caffe", support::mobileNetSsd, {300, 300}));
    const Row vgg = nativeRow("vgg", support::seededModel(support::vggSsd300, {300, 300}));
    const Row squeezeNet = nativeRow("squeezenet", trainedOrSeeded("squeezenet_v1_1", support::squeezeNet, {227, 227}));

    std::vector<Row> rows;
    const auto add = [&rows](const Row& base, const std::string& suffix) -> Row& {
        rows.push_back(base);
        rows.back().id += "-" + suffix;
        return rows.back();
    };
    for (const Row& base : {mobileNet, vgg, squeezeNet}) {
        add(base, "fp32");
        add(base, "fp16").accuracy = support::Accuracy::Fp16;
    }
    for (const Row& base : {mobileNet, vgg}) {
        add(base, "batch8").batch = 8;
        add(base, "portable").subgroups = false;
    }
    add(mobileNet, "512x512").size = {512, 512};
    add(mobileNet, "320x240").size = {320, 240};
    add(mobileNet, "10x-pixels").size = {949, 949};
    rows.back().baseline = "mobilenet-fp32";
    add(mobileNet, "10x-batch").batch = 10;
    rows.back().baseline = "mobilenet-fp32";
    add(mobileNet, "frame").timed = Timed::Detector;
    Row& streams = add(mobileNet, "8-streams");
    streams.timed = Timed::Detector;
    streams.batch = 8;
    streams.accuracy = support::Accuracy::Fp16;
    add(nativeRow("nms", withEveryCandidate(support::mobileNetSsd)), "1917").timed = Timed::DetectionOutput;
    add(nativeRow("nms", withEveryCandidate(support::vggSsd300)), "8732").timed = Timed::DetectionOutput;
    if (support::haveTestData()) {
        rows.push_back(nativeRow("untuned-face-tf", support::trainedModel("ssd_mobilenet_v1_face_tf")));
        rows.push_back(nativeRow("untuned-res10", support::trainedModel("res10_face_ssd_tf")));
        rows.push_back(nativeRow("untuned-yuface", support::trainedModel("yuface_v1")));
        rows.push_back(nativeRow("untuned-wechat-qr", support::trainedModel("wechat_qr_ssd")));
        rows.push_back(nativeRow("untuned-yolo", support::trainedModel("yolo_fastest")));
    }
    rows.push_back(mobileNet);
    rows.back().id = "startup";
    rows.back().timed = Timed::StartUp;
    return rows;
}

} // namespace perf
