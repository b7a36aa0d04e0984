#include "compiler/cost_model.hpp"
#include "ops/registration.hpp"
#include "ops/window/window_layout.hpp"
#include "unpool.hpp"

namespace cv::ocl4dnn_ext {
namespace {

#include "unpool_arguments.h"

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    return {{{}, estimateStreaming(bytesMovedBy(job), traits)}};
}

UnpoolAxis axisOf(const WindowAxis& axis, int windows) {
    return {axis.size, axis.padding, windows, divisorOf(axis.stride)};
}

Recipe recipe(const Job& job, const Defines& /*tunables*/, const DeviceTraits& traits) {
    const Unpool& unpool = *job.as<Unpool>();
    const Operand& values = job.task().inputs[0];
    const Operand& output = job.task().outputs[0];
    UnpoolArguments arguments{values.offset, job.task().inputs[1].offset, output.offset};
    arguments.count = static_cast<int>(elementCount(output.shape));
    arguments.channels = divisorOf(output.shape[3]);
    arguments.outputPixels = divisorOf(output.shape[1] * output.shape[2]);
    arguments.pooledWidth = divisorOf(unpool.pooledWidth);
    arguments.y = axisOf(unpool.window.y, values.shape[1]);
    arguments.x = axisOf(unpool.window.x, values.shape[2]);
    const Defines defines{
        {"GROUP_SIZE", plainGroupSize(traits)}, {"INPUT_HALF", values.isHalf()}, {"OUTPUT_HALF", output.isHalf()}};
    return {{launchOf({"unpool", defines}, arguments.count, {Arena(), Arena(), byValue(arguments)},
                      pathsOfWindow(unpool.window, output.shape, values.shape))}};
}

} // namespace

Registration unpoolRegistration() {
    return {&Unpool::definition(), {{"unpool", offer, recipe}}};
}

} // namespace cv::ocl4dnn_ext
