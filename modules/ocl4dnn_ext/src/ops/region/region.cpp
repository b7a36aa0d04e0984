// A YOLO head: its decoding, and the suppression that may follow.
#include "compiler/cost_model.hpp"
#include "compiler/layer_arguments.hpp"

namespace cv::ocl4dnn_ext {
namespace {

std::vector<Proposal> proposeDecoding(const Job& job, const DeviceTraits& traits) {
    if (!job.as<Region>())
        return {};
    return {{{}, estimateStreaming(bytesMovedBy(job), traits)}};
}

Recipe decodingRecipe(const Job& job, const Defines& /*tunables*/, const DeviceTraits& traits) {
    const Region& region = *job.as<Region>();
    const Shape& shape = job.task().inputs[0].shape;
    RegionArguments arguments{job.task().inputs[0].offset, job.task().outputs[0].offset};
    arguments.count = static_cast<int>(elementCount(shape));
    arguments.cell = divisorOf(shape[4]);
    arguments.anchors = divisorOf(shape[3]);
    arguments.width = divisorOf(shape[2]);
    arguments.height = divisorOf(shape[1]);
    arguments.centerScale = region.centerScale;
    arguments.leastObjectness = region.leastObjectness;
    arguments.scoreThreshold = region.scoreThreshold;
    const DeviceData anchors = tableOf(bytesOf(region.anchors.data(), region.anchors.size()));
    return {{launchOf({"region", {{"GROUP_SIZE", plainGroupSize(traits)}, {"REGION", region.kind}}}, arguments.count,
                      {Arena(), Arena(), anchors, byValue(arguments)})}};
}

std::vector<Proposal> proposeSuppression(const Job& job, const DeviceTraits& traits) {
    if (!job.as<RegionSuppression>())
        return {};
    std::vector<Proposal> proposals{{{{"GROUP_SIZE", 1}}, lastResort}};
    for (const int groupSize : {256, 64})
        if (!traits.isCpu && groupSize <= traits.largestGroup)
            proposals.push_back({{{"GROUP_SIZE", groupSize}}, estimateStreaming(bytesMovedBy(job), traits)});
    return proposals;
}

Recipe suppressionRecipe(const Job& job, const Defines& tunables, const DeviceTraits& /*traits*/) {
    const Operand& input = job.task().inputs[0];
    const int classes = input.shape[2] - firstScoreInCell;
    const RegionSuppressionArguments arguments{input.offset, job.task().outputs[0].offset, input.shape[1],
                                               divisorOf(classes), job.as<RegionSuppression>()->overlapThreshold};
    return {{{{"region_suppression", tunables}, input.shape[0] * classes, {Arena(), Arena(), byValue(arguments)}}}};
}

} // namespace

Family regionFamily() {
    return {"region", proposeDecoding, decodingRecipe};
}

Family regionSuppressionFamily() {
    return {"region_suppression", proposeSuppression, suppressionRecipe};
}

} // namespace cv::ocl4dnn_ext
