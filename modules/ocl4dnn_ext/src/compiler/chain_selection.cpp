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

// Largest first. A CPU has chains only to test them, and smaller ones than these leave most of a compute unit idle.
std::vector<int> gainfulSizesOn(const DeviceTraits& traits) {
    std::vector<int> sizes = chainSizesOn(traits);
    sizes.resize(traits.fence == DeviceFence::None || traits.isCpu ? 0 : std::min<size_t>(sizes.size(), 2));
    return sizes;
}

bool allSuitChain(const Recipe& recipe, int chainSize, const DeviceTraits& traits) {
    return std::all_of(recipe.launches.begin(), recipe.launches.end(),
                       [&](const Launch& launch) { return suitsChain(launch, chainSize, traits); });
}

// A second wave costs more than this, but the estimates are too rough to trade more for it.
double secondWaveMicroseconds(const Recipe& recipe, int chainSize, const DeviceTraits& traits) {
    return takesSecondWave(recipe.launches.back(), chainSize, traits) ? stageMicroseconds(traits) / 2 : 0;
}

// Another family could need the weights in another layout.
Pick pickFor(const Job& job, const Choice& choice, int chainSize, bool isLargest, const DeviceTraits& traits) {
    const Configuration* first = choice.first();
    const double launchCost = chainingMicroseconds(traits);
    const size_t places = first && first->origin != Origin::CostModel ? 1 : choice.configurations.size();
    Pick best{0, launchCost};
    for (size_t place = 0; place < places; ++place) {
        const Configuration& each = choice.configurations[place];
        const double lost = each.microseconds - first->microseconds;
        if (each.family != first->family || lost >= best.lostMicroseconds ||
            !allSuitChain(each.outline(job, traits), chainSize, traits))
            continue;
        const double secondWave = secondWaveMicroseconds(each.outline(job, traits), chainSize, traits);
        if (secondWave == 0)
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
    const std::vector<int> sizes = gainfulSizesOn(traits);
    return !sizes.empty() && allSuitChain(configuration.outline(job, traits), sizes[0], traits);
}

std::optional<double> microsecondsAsStage(const Job& job, const Choice& choice, const DeviceTraits& traits) {
    const std::vector<int> sizes = gainfulSizesOn(traits);
    const Pick pick = sizes.empty() ? Pick() : pickFor(job, choice, sizes[0], true, traits);
    if (!pick.isStage)
        return std::nullopt;
    return choice.configurations[pick.place].microseconds + stageSurcharge(traits);
}

double chainingMicroseconds(const DeviceTraits& traits) {
    return gainfulSizesOn(traits).empty() ? 0 : std::max(traits.launchInterval - stageMicroseconds(traits), 0.0);
}

int favourChains(const std::vector<Job>& jobs, std::vector<Choice>& choices, const DeviceTraits& traits) {
    const std::vector<int> sizes = gainfulSizesOn(traits);
    int bestSize = 0;
    std::vector<Pick> best;
    double leastLost = infinity;
    for (const int size : sizes) {
        std::vector<Pick> picks;
        double lost = 0;
        for (size_t job = 0; job < jobs.size(); ++job)
            lost +=
                picks.emplace_back(pickFor(jobs[job], choices[job], size, size == sizes[0], traits)).lostMicroseconds;
        if (lost < leastLost) {
            leastLost = lost;
            best = std::move(picks);
            bestSize = size;
        }
    }
    for (size_t job = 0; job < best.size(); ++job)
        choices[job].putFirst(best[job].place);
    return bestSize;
}

double misfitMicroseconds(const Job& job, const Configuration& configuration, int chainSize,
                          const DeviceTraits& traits) {
    if (chainSize == 0)
        return 0;
    const Recipe& recipe = configuration.outline(job, traits);
    return allSuitChain(recipe, chainSize, traits) ? secondWaveMicroseconds(recipe, chainSize, traits)
                                                   : chainingMicroseconds(traits);
}

} // namespace cv::ocl4dnn_ext
