#include "elements.hpp"
#include "graph/basic_operations.hpp"
#include "ops/registration.hpp"

namespace cv::ocl4dnn_ext {
namespace {

std::vector<Configuration> offer(const Job& job, const DeviceTraits& traits) {
    const Elements elements = Elements::asStored(job.task());
    if (!elements.fit())
        return {};
    const int vector = widestVector(traits, [&](int width) {
        return elements.holdVectors(width) && elements.firstInput().accessBy(width) != SCATTERED;
    });
    return streamingConfigurations(job, vector, traits);
}

Recipe recipe(const Job& job, const Defines& tunables, const DeviceTraits& traits) {
    const Elements elements = Elements::asStored(job.task());
    const int vector = tunables["VECTOR"];
    const int count = static_cast<int>(elementCount(job.task().outputs[0].shape) / vector);
    ProgramSource program{"elementwise", tunables};
    program.defines.add({{"GROUP_SIZE", plainGroupSize(traits)},
                         {"INPUT_TYPE", typeCodeOf(job.task().inputs[0])},
                         {"INPUT_ACCESS", elements.firstInput().accessBy(vector)}});
    program.defines.add(elements.defines(vector));
    return {{launchOf(std::move(program), count,
                      {Arena(), Arena(), byValue(elements.firstInput().layout), byValue(elements.arguments(vector)),
                       byValue(count)},
                      elements.codePaths())
                 .chainable()}};
}

} // namespace

Registration elementwiseRegistration() {
    return {&Elementwise::definition(), {{"elementwise", offer, recipe}}};
}

} // namespace cv::ocl4dnn_ext
