#include "joint_selection.hpp"

#include "bundled_selection.hpp"
#include "chain_selection.hpp"
#include "fewest_programs.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

std::set<std::string> configurationsIn(const std::vector<Choice>& choices) {
    std::set<std::string> texts;
    for (const Choice& choice : choices)
        if (choice.first())
            texts.insert(choice.first()->text());
    return texts;
}

// Places in the ranking, with the present configuration's first.
std::vector<size_t> alternativesFor(const Job& job, const Choice& choice, const std::set<std::string>& inUse,
                                    int chainSize, const DeviceTraits& traits) {
    const Configuration* first = choice.first();
    if (!first || first->microseconds >= lastResort)
        return {};
    // The cost model doubles the time of what may spill registers, and even a tiny job should not get that.
    const double limit = 1.5 * first->microseconds;
    std::vector<size_t> alternatives;
    const double misfit = misfitMicroseconds(job, *first, chainSize, traits);
    for (size_t place = 0; place < (first->origin == Origin::CostModel ? choice.configurations.size() : 1); ++place) {
        const Configuration& each = choice.configurations[place];
        if (each.family == first->family && each.microseconds <= limit && inUse.count(each.text()) != 0 &&
            misfitMicroseconds(job, each, chainSize, traits) <= misfit)
            alternatives.push_back(place);
    }
    return alternatives;
}

// Gives up a little of the frame's estimated time, so that a cold start builds fewer programs.
void sharePrograms(const std::vector<Job>& jobs, std::vector<Choice>& choices, int chainSize,
                   const DeviceTraits& traits) {
    constexpr double slack = 1.02;
    const std::set<std::string> inUse = configurationsIn(choices);
    std::vector<std::vector<size_t>> places(jobs.size());
    std::vector<ProgramTimes> times(jobs.size());
    for (size_t job = 0; job < jobs.size(); ++job) {
        const Choice& choice = choices[job];
        places[job] = alternativesFor(jobs[job], choice, inUse, chainSize, traits);
        for (const size_t place : places[job]) {
            const Configuration& each = choice.configurations[place];
            // None counts as quicker than the present one, which may have been favoured for another reason.
            times[job].emplace_back(programsOf(each.outline(jobs[job], traits)),
                                    std::max(each.microseconds, choice.first()->microseconds));
        }
    }
    const std::vector<size_t> best = fewestPrograms(times, slack);
    for (size_t job = 0; job < jobs.size(); ++job)
        if (!places[job].empty())
            choices[job].putFirst(places[job][best[job]]);
}

} // namespace

void weighTogether(const std::vector<Job>& jobs, std::vector<Choice>& choices, const Target& target,
                   Precedents& precedents) {
    std::set<std::string> earlier = precedents.configurations;
    for (size_t job = 0; job < jobs.size(); ++job) {
        favourKnownPrograms(jobs[job], choices[job], target, precedents);
        if (const Configuration* first = choices[job].first())
            precedents.configurations.insert(first->text());
        applyBundle(jobs[job], target, choices[job]);
    }
    const int chainSize = favourChains(jobs, choices, target.traits);
    if (earlier.empty() && !target.bundle)
        sharePrograms(jobs, choices, chainSize, target.traits);
    earlier.merge(configurationsIn(choices));
    precedents.configurations = std::move(earlier);
}

} // namespace cv::ocl4dnn_ext
