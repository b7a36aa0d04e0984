#include "importers.hpp"

namespace cv::ocl4dnn_ext {
namespace {

Values importDetectionOutput(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const dnn::LayerParams& parameters = layer.parameters;
    DetectionOutput detection;
    detection.images = inputs[0].shape[0];
    detection.priors = inputs[2].shape[2] / 4;
    detection.classes = parameters.get<int>("num_classes");
    detection.backgroundClass = parameters.get<int>("background_label_id");
    const int candidates = parameters.get<int>("top_k", -1);
    detection.candidatesPerClass = candidates > 0 ? std::min(candidates, detection.priors) : detection.priors;
    detection.rowsPerImage = parameters.get<int>("keep_top_k");
    detection.scoreThreshold = parameters.get<float>("confidence_threshold", 0);
    detection.overlapThreshold = parameters.get<float>("nms_threshold");
    detection.sharesBoxes = parameters.get<bool>("share_location");
    detection.swapsXY = parameters.get<bool>("loc_pred_transposed", false);
    detection.centerSize = toLowerCase(parameters.get<String>("code_type")) == "center_size";
    detection.usesVariances = !parameters.get<bool>("variance_encoded_in_target", false);
    detection.inPixels = !parameters.get<bool>("normalized_bbox", true);
    detection.groupsByClass = parameters.get<bool>("group_by_classes", false);
    detection.clips = parameters.get<bool>("clip", false);
    if (detection.clips && detection.inPixels) {
        unsupportedIf(inputs.size() < 4 || inputs[3].rank() != 4, "no image to clip to");
        detection.clipRight = static_cast<float>(inputs[3].shape[3] - 1);
        detection.clipBottom = static_cast<float>(inputs[3].shape[2] - 1);
    }
    return {builder.add(detection, {builder.plain(inputs[0]), builder.plain(inputs[1]), builder.plain(inputs[2])},
                        layer.outputs[0], identityOrder(4))};
}

} // namespace

Importers detectionImporters() {
    return {{"DetectionOutput", importDetectionOutput}};
}

} // namespace cv::ocl4dnn_ext
