#include "family.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

const std::vector<Family>& families() {
    static const auto& all = *new std::vector<Family>{
        matrixFamily(),
        tiledFamily(),
        directFamily(),
        laneConvolutionFamily(),
        innerProductFamily(),
        winogradFamily(matrixFamily()),
        winogradFamily(tiledFamily()),
        winogradFamily(directFamily()),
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
