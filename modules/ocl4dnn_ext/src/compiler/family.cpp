#include "family.hpp"

#include "cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace cv::ocl4dnn_ext {

CodePaths::CodePaths(std::initializer_list<std::pair<std::string, bool>> paths) {
    for (const auto& [name, isReached] : paths)
        if (isReached)
            names_.push_back(name);
}

CodePaths& CodePaths::add(const CodePaths& more) {
    names_.insert(names_.end(), more.names_.begin(), more.names_.end());
    return *this;
}

std::vector<ProgramSource> Recipe::programs() const {
    std::vector<ProgramSource> all;
    for (const Launch& launch : launches)
        all.push_back(launch.program);
    return all;
}

std::vector<const DeviceData*> Recipe::data() const {
    std::vector<const DeviceData*> all;
    for (const Launch& launch : launches)
        for (const Argument& argument : launch.arguments)
            if (const auto* each = std::get_if<DeviceData>(&argument))
                all.push_back(each);
    return all;
}

size_t Recipe::dataBytes() const {
    size_t bytes = 0;
    for (const DeviceData* each : data())
        bytes += each->bytes;
    return bytes;
}

std::string Configuration::text() const {
    const std::string values = tunables.text();
    return values.empty() ? family->name : family->name + " " + values;
}

Recipe Configuration::recipe(const Job& job, const DeviceTraits& traits) const {
    Recipe whole = family->recipe(job, tunables, traits);
    if (traits.unit.spillsWhenWide && traits.subgroups.declaresWidth)
        for (Launch& launch : whole.launches)
            if (launch.program.defines["LANES"] == 0)
                launch.program.defines.add({{"REQUIRED_WIDTH", traits.unit.issueWidth}});
    const double expected =
        microseconds < lastResort ? microseconds : boundMicroseconds(arithmeticOf(job), bytesMovedBy(job), traits);
    if (traits.isCpu || expected <= longestLaunchMicroseconds)
        return whole;
    for (Launch& launch : whole.launches) {
        if (launch.readsItsNumber || launch.workGroups < 2)
            continue;
        launch.parts = static_cast<int>(
            std::min(std::ceil(expected / longestLaunchMicroseconds), static_cast<double>(launch.workGroups)));
        launch.program.defines.add({{"LAUNCHED_IN_PARTS", 1}});
    }
    return whole;
}

const Recipe& Configuration::outline(const Job& job, const DeviceTraits& traits) const {
    if (!keptOutline)
        keptOutline = std::make_shared<const Recipe>(recipe(job, traits));
    return *keptOutline;
}

std::vector<Configuration> configurationsFor(const Job& job, const FamilyTable& families, const DeviceTraits& traits) {
    std::vector<Configuration> configurations;
    const auto own = families.find(&job.task().definition());
    if (own == families.end())
        return configurations;
    for (const Family& family : own->second) {
        for (Configuration& offered : family.offer(job, traits)) {
            offered.family = &family;
            configurations.push_back(std::move(offered));
        }
    }
    std::stable_sort(configurations.begin(), configurations.end(),
                     [](const Configuration& a, const Configuration& b) { return a.microseconds < b.microseconds; });
    return configurations;
}

} // namespace cv::ocl4dnn_ext
