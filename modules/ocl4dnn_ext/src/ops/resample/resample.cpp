#include "compiler/arguments.hpp"
#include "compiler/cost_model.hpp"

namespace cv::ocl4dnn_ext {
namespace {

int innerSize(const Task& task) {
    const Shape& shape = task.outputs[0].shape;
    return elementCount(shape, task.as<Resample>()->axis + 1, shape.size());
}

std::vector<Proposal> propose(const Job& job, const DeviceTraits& traits) {
    if (!job.as<Resample>())
        return {};
    const Task& task = job.task();
    const int vector = widestVector(traits, [&](int width) {
        return innerSize(task) % width == 0 && task.inputs[0].offset % width == 0 &&
               task.outputs[0].offset % width == 0;
    });
    std::vector<Proposal> proposals{{{{"VECTOR", vector}}, estimateStreaming(bytesMovedBy(job), traits)}};
    if (vector > 1)
        proposals.push_back({{{"VECTOR", 1}}, lastResort});
    return proposals;
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Resample& resample = *job.as<Resample>();
    const Operand& input = job.task().inputs[0];
    const Operand& output = job.task().outputs[0];
    std::vector<ResampleTap> taps;
    for (const Resample::Tap& tap : resample.taps)
        taps.push_back({tap.first, tap.second, tap.weight});
    const ResampleArguments arguments{input.offset,
                                      output.offset,
                                      input.shape[resample.axis],
                                      divisorOf(innerSize(job.task()) / tunables["VECTOR"]),
                                      divisorOf(output.shape[resample.axis]),
                                      static_cast<int>(elementCount(output.shape) / tunables["VECTOR"]),
                                      resample.fill};
    ProgramSource program{"resample", tunables};
    program.defines.add(
        {{"GROUP_SIZE", plainGroupSize(traits)}, {"INPUT_HALF", input.isHalf}, {"OUTPUT_HALF", output.isHalf}});
    return {{launchOf(std::move(program), arguments.count,
                      {Arena(), Arena(), tableOf(bytesOf(taps.data(), taps.size())), byValue(arguments)})}};
}

} // namespace

Family resampleFamily() {
    return {"resample", propose, recipe};
}

} // namespace cv::ocl4dnn_ext
