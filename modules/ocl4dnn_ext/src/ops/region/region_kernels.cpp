#include "compiler/cost_model.hpp"
#include "compiler/launch.hpp"
#include "ops/registration.hpp"
#include "region.hpp"

namespace cv::ocl4dnn_ext {
namespace {

#include "region_arguments.h"

std::vector<Configuration> offerDecoding(const Job& job, const DeviceTraits& traits) {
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
                      {Arena(), Arena(), anchors, byValue(arguments)},
                      {{"least objectness", region.leastObjectness > -infinity}})}};
}

std::vector<Configuration> offerSuppression(const Job& job, const DeviceTraits& traits) {
    std::vector<Configuration> offered{{{{"GROUP_SIZE", 1}}, lastResort}};
    for (const int groupSize : {256, 64})
        if (!traits.isCpu && groupSize <= traits.largestGroup)
            offered.push_back({{{"GROUP_SIZE", groupSize}}, estimateStreaming(bytesMovedBy(job), traits)});
    return offered;
}

Recipe suppressionRecipe(const Job& job, const Defines& tunables, const DeviceTraits& /*traits*/) {
    const Operand& input = job.task().inputs[0];
    const int classes = input.shape[2] - CELL_FIRST_SCORE;
    const RegionSuppressionArguments arguments{input.offset, job.task().outputs[0].offset, input.shape[1],
                                               divisorOf(classes), job.as<RegionSuppression>()->overlapThreshold};
    return {{{{"region_suppression", tunables},
              input.shape[0] * classes,
              {Arena(), Arena(), byValue(arguments)},
              {{"turns", arguments.boxes > tunables["GROUP_SIZE"]}}}}};
}

} // namespace

Registration regionRegistration() {
    return {&Region::definition(), {{"region", offerDecoding, decodingRecipe}}};
}

Registration regionSuppressionRegistration() {
    return {&RegionSuppression::definition(), {{"region_suppression", offerSuppression, suppressionRecipe}}};
}

} // namespace cv::ocl4dnn_ext
