#include "chain_selection.hpp"

#include "chain_plan.hpp"
#include "cost_model.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

struct Pick {
    size_t place = 0; // in the ranking
    double lostMicroseconds = 0;
    bool isStage = false;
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
    // A stage's second wave costs more than this, but the estimates are too rough to trade more for it.
    const double secondWave = stageMicroseconds(traits) / 2;
    const bool isLargest = chainSize == chainSizesOn(traits).front();
    Pick best{0, launchCost};
    for (size_t place = 0; place < places; ++place) {
        const Configuration& each = choice.configurations[place];
        const double lost = each.microseconds - first->microseconds;
        if (each.family != first->family || lost >= best.lostMicroseconds ||
            !allSuitChain(each.outline(job, traits), chainSize, traits))
            continue;
        if (!takesSecondWave(each.outline(job, traits).launches.back(), chainSize, traits))
            return {place, lost, true};
        if (!best.isStage)
            best = {place, std::min(lost + secondWave, launchCost), true};
        // What fits a smaller chain at once would leave most of a compute unit idle.
        if (!isLargest)
            break;
    }
    return best;
}

} // namespace

bool isChainable(const Job& job, const Configuration& configuration, const DeviceTraits& traits) {
    const std::vector<int> sizes = chainSizesOn(traits);
    return gainsFromChains(traits) && !sizes.empty() &&
           allSuitChain(configuration.outline(job, traits), sizes[0], traits);
}

std::optional<double> microsecondsAsStage(const Job& job, const Choice& choice, const DeviceTraits& traits) {
    const std::vector<int> sizes = chainSizesOn(traits);
    const Pick pick = gainsFromChains(traits) && !sizes.empty() ? pickFor(job, choice, sizes[0], traits) : Pick();
    if (!pick.isStage)
        return std::nullopt;
    return choice.configurations[pick.place].microseconds - launchMicroseconds(traits) + stageMicroseconds(traits);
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
