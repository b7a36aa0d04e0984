#include "family.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

const std::vector<Family>& families() {
    static const auto& all = *new std::vector<Family>{
        matrixFamily(),
        tiledFamily(),
        directFamily(),
        subgroupFamily(),
        innerProductFamily(),
        winogradFamily(matrixFamily()),
        winogradFamily(tiledFamily()),
        winogradFamily(directFamily()),
        winogradFamily(freeBroadcastFamily()),
        depthwiseFamily(),
        referenceConvolutionFamily(),
        poolingFamily(),
        elementwiseFamily(),
        resampleFamily(),
        softmaxFamily(),
        normalizeFamily(),
        detectionFamily(),
        matrixProductFamily(),
        unpoolFamily(),
        regionFamily(),
        regionSuppressionFamily(),
        residentFamily(),
        stepFamily(matrixFamily()),
        stepFamily(tiledFamily()),
        stepFamily(directFamily()),
        stepFamily(innerProductFamily()),
        referenceRecurrenceFamily(),
    };
    return all;
}

} // namespace

size_t Recipe::dataBytes() const {
    size_t bytes = 0;
    for (const Launch& launch : launches)
        for (const Argument& argument : launch.arguments)
            if (const auto* data = std::get_if<DeviceData>(&argument))
                bytes += data->bytes;
    return bytes;
}

std::string Configuration::text() const {
    const std::string values = tunables.text();
    return values.empty() ? family->name : family->name + " " + values;
}

Family familyAround(const std::string& prefix, Family products,
                    std::vector<Proposal> (*propose)(const Family&, const Job&, const DeviceTraits&),
                    Recipe (*recipe)(const Family&, const Job&, const Defines&, const DeviceTraits&)) {
    const auto inner = std::make_shared<const Family>(std::move(products));
    return {prefix + "_" + inner->name,
            [=](const Job& job, const DeviceTraits& traits) { return propose(*inner, job, traits); },
            [=](const Job& job, const Defines& tunables, const DeviceTraits& traits) {
                return recipe(*inner, job, tunables, traits);
            }};
}

std::vector<Configuration> configurationsFor(const Job& job, const DeviceTraits& traits) {
    std::vector<Configuration> configurations;
    for (const Family& family : families())
        for (Proposal& proposal : family.propose(job, traits))
            configurations.push_back({std::move(proposal), &family});
    std::stable_sort(configurations.begin(), configurations.end(),
                     [](const Configuration& a, const Configuration& b) { return a.microseconds < b.microseconds; });
    return configurations;
}

} // namespace cv::ocl4dnn_ext
