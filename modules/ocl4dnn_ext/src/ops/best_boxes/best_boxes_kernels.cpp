// BestBoxes: one launch reads all the scores, and then a work-group for each image chooses among the boxes.
#include "best_boxes.hpp"
#include "compiler/cost_model.hpp"
#include "compiler/launch.hpp"
#include "ops/registration.hpp"

#include <algorithm>
#include <cmath>

namespace cv::ocl4dnn_ext {
namespace {

#include "best_boxes_arguments.h"

BoxValues valuesIn(const Operand& input) {
    return {input.offset, input.strides[0], input.strides[1], input.strides[2]};
}

BestBoxesArguments argumentsOf(const Job& job) {
    const Task& task = job.task();
    const BestBoxes& rules = *task.as<BestBoxes>();
    const Shape& scores = task.inputs[1].shape;
    BestBoxesArguments arguments{valuesIn(task.inputs[0]), valuesIn(task.inputs[1]), valuesIn(task.inputs.back()),
                                 task.inputs.size() > 2};
    arguments.images = scores[0];
    arguments.boxCount = scores[1];
    arguments.classes = scores[2];
    arguments.mostKept = task.outputs[0].shape[1];
    arguments.rowOffset = task.outputs[0].offset;
    const int boxes = scores[0] * scores[1];
    arguments.keptOffset = job.scratchOffset;
    arguments.keyOffset = arguments.keptOffset + 4 * arguments.images * arguments.mostKept;
    arguments.bestScoreOffset = arguments.keyOffset + 2 * boxes;
    arguments.bestClassOffset = arguments.bestScoreOffset + boxes;
    arguments.scoreThreshold = rules.scoreThreshold;
    arguments.overlapThreshold = rules.overlapThreshold;
    arguments.scaleX = rules.scaleX;
    arguments.scaleY = rules.scaleY;
    return arguments;
}

DeviceData flagsOf(const std::vector<int>& wanted, int classes) {
    Bytes flags(classes, wanted.empty() ? 1 : 0);
    for (const int label : wanted)
        flags.at(label) = 1;
    return tableOf(std::move(flags));
}

// The kernels' loops depend on the counts, up to the number of candidates that the self-check seeds.
CodePaths pathsOf(const BestBoxesArguments& arguments) {
    Shape magnitudes;
    for (const int count : {arguments.boxCount, arguments.classes, arguments.mostKept})
        magnitudes.push_back(std::ilogb(std::min(count, 1024)));
    return {{"counts " + toText(magnitudes), true},
            {"objectness", arguments.hasObjectness != 0},
            {arguments.scores.place == 1 ? "classes adjoin" : "classes apart", true}};
}

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const Shape& scores = job.task().inputs[1].shape;
    std::vector<Configuration> offered{{{{"GROUP_SIZE", 1}}, lastResort}};
    for (const int size : {64, 256, 512}) {
        Workload workload{static_cast<double>(scores[0]), size};
        workload.localBytes = 24 << 10;
        workload.meanTurns = workload.mostTurns = divideRoundingUp(scores[1], size);
        workload.perTurn = {40, 0.25, 4};
        workload.once = {600, 8};
        if (!traits.isCpu && fitsOn(traits, workload))
            offered.push_back({{{"GROUP_SIZE", size}}, estimateMicroseconds(workload, traits)});
    }
    return offered;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const BestBoxesArguments arguments = argumentsOf(job);
    const int boxes = arguments.images * arguments.boxCount;
    const bool cooperates = tunables["GROUP_SIZE"] > 1;
    const int shares = cooperates ? 8 : 1;
    const int groupSize = cooperates ? std::min(tunables["GROUP_SIZE"], 256) : plainGroupSize(traits);
    const DeviceData isWanted = flagsOf(job.as<BestBoxes>()->wantedClasses, arguments.classes);
    return {
        {launchOf({"best_classes", {{"GROUP_SIZE", groupSize}, {"SHARES", shares}}}, std::int64_t{boxes} * shares,
                  {Arena(), Arena(), isWanted, byValue(arguments)}),
         {{"keep_best_boxes", tunables}, arguments.images, {Arena(), Arena(), byValue(arguments)}, pathsOf(arguments)}},
        sizeof(float) * (arguments.bestClassOffset + boxes - job.scratchOffset)};
}

} // namespace

Registration bestBoxesRegistration() {
    return {&BestBoxes::definition(), {{"best_boxes", offer, recipe}}};
}

} // namespace cv::ocl4dnn_ext
