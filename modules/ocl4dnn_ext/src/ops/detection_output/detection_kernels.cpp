// DetectionOutput: suppression within each class, then a merge of the classes into rows.
#include "compiler/cost_model.hpp"
#include "compiler/launch.hpp"
#include "detection_output.hpp"
#include "ops/registration.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

#include "detection_arguments.h"

constexpr size_t suppressLocalBytes = 31 << 10;

// Hands out scratch in floats, aligned for a box.
class Scratch {
public:
    explicit Scratch(int start) : start_(start) {}

    int take(std::int64_t floats) {
        return static_cast<int>(start_ + std::exchange(used_, used_ + roundUp<std::int64_t>(floats, 4)));
    }
    size_t bytes() const { return used_ * sizeof(float); }

private:
    int start_;
    std::int64_t used_ = 0;
};

DetectionArguments argumentsOf(const Task& task, Scratch& scratch) {
    const DetectionOutput& detection = *task.as<DetectionOutput>();
    DetectionArguments arguments{task.inputs[0].offset, task.inputs[1].offset, task.inputs[2].offset,
                                 task.outputs[0].offset};
    arguments.images = detection.images;
    arguments.priors = detection.priors;
    arguments.classes = detection.classes;
    arguments.backgroundClass = detection.backgroundClass;
    arguments.candidatesPerClass = detection.candidatesPerClass;
    arguments.keptPerClass = std::min(detection.candidatesPerClass, detection.rowsPerImage);
    arguments.rowsPerImage = detection.rowsPerImage;
    arguments.sharesBoxes = detection.sharesBoxes;
    arguments.swapsXY = detection.swapsXY;
    arguments.centerSize = detection.centerSize;
    arguments.usesVariances = detection.usesVariances;
    arguments.clips = detection.clips;
    arguments.scoreThreshold = detection.scoreThreshold;
    arguments.overlapThreshold = detection.overlapThreshold;
    arguments.edge = detection.inPixels ? 1 : 0;
    arguments.clipRight = detection.clipRight;
    arguments.clipBottom = detection.clipBottom;

    const std::int64_t lists = std::int64_t{detection.images} * detection.classes;
    arguments.candidateOffset = scratch.take(2 * lists * detection.priors);
    arguments.keptBoxOffset = scratch.take(4 * lists * arguments.keptPerClass);
    arguments.keptScoreOffset = scratch.take(lists * arguments.keptPerClass);
    arguments.keptCountOffset = scratch.take(lists);
    arguments.totalOffset = scratch.take(1);
    if (detection.groupsByClass)
        arguments.rowOffset = scratch.take(elementCount(task.outputs[0].shape));
    return arguments;
}

// The kernels' loops depend on these counts, up to the number of candidates that the self-check seeds.
CodePaths pathsOf(const DetectionArguments& detection) {
    constexpr int manyPriors = 1024;
    const Shape counts{std::min(detection.priors, manyPriors), detection.classes,
                       std::min(detection.candidatesPerClass, manyPriors),
                       std::min(detection.rowsPerImage, manyPriors)};
    const Shape options{detection.sharesBoxes, detection.swapsXY,   detection.centerSize,     detection.usesVariances,
                        detection.clips,       detection.edge != 0, detection.backgroundClass};
    Shape magnitudes;
    for (const int count : counts)
        magnitudes.push_back(std::ilogb(std::max(count, 1)));
    return {{"counts " + toText(magnitudes), true}, {"options " + toText(options), true}};
}

// A chain runs one list at a time on each compute unit, and its later stages wait for only so long.
bool suitsAStage(const DetectionArguments& detection, const DeviceTraits& traits) {
    constexpr std::int64_t mostOverlapTests = 1 << 20;
    return detection.images * detection.classes <= traits.computeUnits &&
           std::int64_t{detection.candidatesPerClass} * detection.keptPerClass <= mostOverlapTests;
}

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const auto* detection = job.as<DetectionOutput>();
    std::vector<Configuration> offered{{{{"REFERENCE", 1}, {"GROUP_SIZE", 1}}, lastResort}};
    const auto add = [&](const Defines& tunables) {
        Workload workload;
        workload.workGroups = detection->images * detection->classes;
        workload.groupSize = tunables["GROUP_SIZE"];
        workload.localBytes = suppressLocalBytes;
        workload.meanTurns = workload.mostTurns = divideRoundingUp(detection->priors, workload.groupSize);
        workload.perTurn = {100, 0.25, 32};
        workload.once = {300, 8};
        if (fitsOn(traits, workload))
            offered.push_back({tunables, estimateMicroseconds(workload, traits)});
    };
    for (const int size : traits.isCpu ? Shape{1} : Shape{64, 256, 512, 1024})
        add({{"GROUP_SIZE", size}});
    if (traits.subgroups)
        add({{"GROUP_SIZE", traits.subgroups.width}, {"LANES", traits.subgroups.width}});
    return offered;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    Scratch scratch(job.scratchOffset);
    const DetectionArguments detection = argumentsOf(job.task(), scratch);
    const std::int64_t lists = std::int64_t{detection.images} * detection.classes;
    const bool isReference = tunables["REFERENCE"] != 0;

    ProgramSource suppress{isReference ? "suppress_reference" : "suppress", tunables};
    if (tunables["LANES"] != 0)
        suppress.defines.add(definesFor(traits.subgroups));
    const int slots = traits.isCpu || isReference ? plainGroupSize(traits) : 8;
    const int searchers = traits.isCpu || isReference ? 1 : std::min(32, traits.largestGroup / slots);
    const ProgramSource rank{"rank_detections",
                             {{"SLOTS", slots}, {"SEARCHERS", searchers}, {"GROUP_SIZE", slots * searchers}}};

    Recipe result{{{std::move(suppress), lists, {Arena(), Arena(), byValue(detection)}, pathsOf(detection)},
                   {rank, lists * divideRoundingUp(detection.keptPerClass, slots), {Arena(), byValue(detection)}}},
                  scratch.bytes()};
    if (!isReference && suitsAStage(detection, traits))
        for (Launch& launch : result.launches)
            launch.registers = Launch::usualRegisters;
    if (job.as<DetectionOutput>()->groupsByClass)
        result.launches.push_back(
            launchOf({"group_detections", {{"GROUP_SIZE", plainGroupSize(traits)}}},
                     std::int64_t{detection.images} * detection.rowsPerImage,
                     {Arena(), Arena(), byValue(detection), byValue(job.task().outputs[0].offset)}));
    return result;
}

} // namespace

Registration detectionOutputRegistration() {
    return {&DetectionOutput::definition(), {{"detection", offer, recipe}}};
}

} // namespace cv::ocl4dnn_ext
