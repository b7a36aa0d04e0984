#include "chain_selection.hpp"

#include "chain_plan.hpp"
#include "cost_model.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

struct Pick {
    size_t place = 0; // in the ranking
    double lostMicroseconds = 0;
};

// A CPU has chains only to test them.
bool gainsFromChains(const DeviceTraits& traits) {
    return traits.fence != DeviceFence::None && !traits.isCpu;
}

bool allSuitChain(const Recipe& recipe, int chainSize, const DeviceTraits& traits) {
    return std::all_of(recipe.launches.begin(), recipe.launches.end(),
                       [&](const Launch& launch) { return suitsChain(launch, chainSize, traits); });
}

// Another family could need the weights in another layout.
Pick pickFor(const Job& job, const Choice& choice, int chainSize, const DeviceTraits& traits) {
    const Configuration* first = choice.first();
    const double launchCost = chainingMicroseconds(traits);
    const size_t places = first && first->origin != Origin::CostModel ? 1 : choice.configurations.size();
    for (size_t place = 0; place < places; ++place) {
        const Configuration& each = choice.configurations[place];
        const double lost = each.microseconds - first->microseconds;
        if (each.family == first->family && lost < launchCost &&
            allSuitChain(each.outline(job, traits), chainSize, traits))
            return {place, lost};
    }
    return {0, launchCost};
}

} // namespace

bool isChainable(const Job& job, const Configuration& configuration, const DeviceTraits& traits) {
    const std::vector<int> sizes = chainSizesOn(traits);
    return gainsFromChains(traits) && !sizes.empty() &&
           allSuitChain(configuration.outline(job, traits), sizes[0], traits);
}

double chainingMicroseconds(const DeviceTraits& traits) {
    return gainsFromChains(traits) ? std::max(traits.launchInterval - stageMicroseconds(traits), 0.0) : 0;
}

void favourChains(const std::vector<Job>& jobs, std::vector<Choice>& choices, const DeviceTraits& traits) {
    if (!gainsFromChains(traits))
        return;
    // Smaller ones leave most of a compute unit idle.
    std::vector<int> sizes = chainSizesOn(traits);
    sizes.resize(std::min<size_t>(sizes.size(), 2));
    std::vector<Pick> best;
    double leastLost = infinity;
    for (const int size : sizes) {
        std::vector<Pick> picks;
        double lost = 0;
        for (size_t job = 0; job < jobs.size(); ++job)
            lost += picks.emplace_back(pickFor(jobs[job], choices[job], size, traits)).lostMicroseconds;
        if (lost < leastLost) {
            leastLost = lost;
            best = std::move(picks);
        }
    }
    for (size_t job = 0; job < best.size(); ++job)
        if (const auto ranked = choices[job].configurations.begin(); best[job].place > 0)
            std::rotate(ranked, ranked + best[job].place, ranked + best[job].place + 1);
}

} // namespace cv::ocl4dnn_ext
