#include "selection.hpp"

#include "limits.hpp"
#include "store/migration.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

constexpr double worthAProgram = 1.1;

// Moves the first configuration that is wanted to the front, if it takes at most `tolerance` times the least time.
template <typename Predicate>
void favour(std::vector<Configuration>& configurations, double tolerance, const Predicate& isWanted) {
    const double limit = configurations.front().microseconds * tolerance;
    for (auto each = configurations.begin(); each != configurations.end() && each->microseconds <= limit; ++each) {
        if (isWanted(*each)) {
            std::rotate(configurations.begin(), each, each + 1);
            return;
        }
    }
}

bool isPacked(const Job& job, const Configuration& configuration, const Target& target, const Precedents& precedents) {
    return precedents.packedWeights.empty() || !precedents.lacksWeightsOf(configuration.outline(job, target.traits));
}

// Tuning of a family's present version comes first. That of another is still a better guess than the cost model's.
Choice tunedAmong(const std::vector<Configuration>& offered, const Job& job, const Target& target) {
    TuningLookup lookup = target.configurations.find(target.tuningKeyOf(job));
    Choice tuned{{}, std::move(lookup.missReasons)};
    std::vector<Configuration> outdated;
    for (const TunedEntry& entry : lookup.entries) {
        const auto same = std::find_if(offered.begin(), offered.end(),
                                       [&](const Configuration& each) { return each.text() == entry.configuration; });
        if (same == offered.end()) {
            if (tuned.configurations.empty())
                tuned.fallbackReasons.push_back("the tuned kernel '" + entry.configuration + "' is not on offer here");
            continue;
        }
        const bool isCurrent = migratedSource(entry.source) == sourceOfVersion(same->family->version);
        (isCurrent ? tuned.configurations : outdated)
            .push_back({same->tunables, entry.microseconds, same->family, entry.origin});
    }
    if (tuned.configurations.empty() && !outdated.empty())
        tuned.fallbackReasons.emplace_back("its tuning was measured on another version of the kernel's source");
    tuned.configurations.insert(tuned.configurations.end(), outdated.begin(), outdated.end());
    return tuned;
}

} // namespace

void Choice::putFirst(size_t place) {
    if (const auto start = configurations.begin(); place > 0)
        std::rotate(start, start + place, start + place + 1);
}

bool Precedents::lacksWeightsOf(const Recipe& recipe) const {
    const std::vector<const DeviceData*> data = recipe.data();
    return !packedWeights.empty() && std::any_of(data.begin(), data.end(), [&](const DeviceData* each) {
        return each->holdsWeights && packedWeights.count(each->key) == 0;
    });
}

Choice rankConfigurations(const Job& job, const Target& target, const Precedents& precedents) {
    std::vector<Configuration> offered = target.configurationsFor(job);
    if (offered.empty())
        return {};
    Choice choice = tunedAmong(offered, job, target);
    // A layout that suited a tiny first input must not hold a layer back for good.
    constexpr double worthASecondLayout = 2;
    std::set<const Family*> unpacked;
    if (choice.configurations.empty())
        favour(offered, worthASecondLayout, [&](const Configuration& each) {
            if (unpacked.count(each.family) == 0 && isPacked(job, each, target, precedents))
                return true;
            if (each.family->hasOneLayout)
                unpacked.insert(each.family);
            return false;
        });
    std::move(offered.begin(), offered.end(), std::back_inserter(choice.configurations));
    return choice;
}

void keepContenders(const Job& job, Choice& choice, const Target& target) {
    const Configuration* first = choice.first();
    if (!first || target.bundle || !whyTooLarge(first->outline(job, target.traits), target).empty())
        return;
    const double limit = first->microseconds * worthAProgram;
    std::map<const Family*, int> places;
    std::vector<Configuration> kept;
    // A tuned one is there twice.
    for (Configuration& each : choice.configurations)
        if (places[each.family]++ <= mostFailuresInFamily || each.microseconds <= limit ||
            each.microseconds >= lastResort)
            kept.push_back(std::move(each));
    choice.configurations = std::move(kept);
}

void favourKnownPrograms(const Job& job, Choice& choice, const Target& target, const Precedents& precedents) {
    if (!choice.first() || choice.first()->origin != Origin::CostModel)
        return;
    const bool mustBePacked = isPacked(job, *choice.first(), target, precedents);
    favour(choice.configurations, worthAProgram, [&](const Configuration& each) {
        return precedents.configurations.count(each.text()) != 0 &&
               (!mustBePacked || isPacked(job, each, target, precedents));
    });
}

} // namespace cv::ocl4dnn_ext
