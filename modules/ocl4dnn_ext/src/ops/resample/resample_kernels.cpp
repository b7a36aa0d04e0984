#include "ops/elementwise/elements.hpp"
#include "ops/registration.hpp"
#include "resample.hpp"

namespace cv::ocl4dnn_ext {
namespace {

#include "resample_arguments.h"

int innerSize(const Task& task) {
    const Shape& shape = task.outputs[0].shape;
    return elementCount(shape, task.as<Resample>()->axis + 1, shape.size());
}

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const Task& task = job.task();
    const Elements elements = Elements::inOrder(task);
    if (!elements.fit())
        return {};
    const int vector = widestVector(traits, [&](int width) {
        return innerSize(task) % width == 0 && task.inputs[0].offset % width == 0 && elements.holdVectors(width);
    });
    return streamingConfigurations(job, vector, traits);
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Resample& resample = *job.as<Resample>();
    const Operand& input = job.task().inputs[0];
    const Shape& output = job.task().outputs[0].shape;
    const Elements elements = Elements::inOrder(job.task());
    const int vector = tunables["VECTOR"];
    std::vector<ResampleTap> taps;
    bool fills = false;
    bool blends = false;
    for (const Resample::Tap& tap : resample.taps) {
        taps.push_back({tap.first, tap.second, tap.weight});
        fills |= tap.first < 0;
        blends |= tap.weight != 0;
    }
    const ResampleArguments arguments{input.offset,
                                      input.shape[resample.axis],
                                      divisorOf(innerSize(job.task()) / vector),
                                      divisorOf(output[resample.axis]),
                                      static_cast<int>(elementCount(output) / vector),
                                      resample.fill,
                                      elements.arguments(vector)};
    ProgramSource program{"resample", tunables};
    program.defines.add({{"GROUP_SIZE", plainGroupSize(traits)}, {"INPUT_HALF", input.isHalf()}})
        .add(elements.defines(vector));
    const CodePaths paths{{"fill", fills},
                          {"blend", blends},
                          {"inner", arguments.vectors.value > 1},
                          {"outer", elementCount(output, 0, resample.axis) > 1}};
    return {{launchOf(std::move(program), arguments.count,
                      {Arena(), Arena(), tableOf(bytesOf(taps.data(), taps.size())), byValue(arguments)},
                      elements.codePaths().add(paths))}};
}

} // namespace

Registration resampleRegistration() {
    return {&Resample::definition(), {{"resample", offer, recipe}}};
}

} // namespace cv::ocl4dnn_ext
