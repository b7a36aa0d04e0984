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

struct Alternative {
    size_t place = 0; // in the ranking
    std::string programs;
    double microseconds = 0;
};

// The present configuration first. None counts as quicker, since that one may have been favoured for another reason.
std::vector<Alternative> alternativesFor(const Job& job, const Choice& choice, const std::set<std::string>& inUse,
                                         int chainSize, const DeviceTraits& traits) {
    const Configuration* first = choice.first();
    if (!first || first->microseconds >= lastResort)
        return {};
    // The cost model doubles the time of what may spill registers, and even a tiny job should not get that.
    const double limit = 1.5 * first->microseconds;
    std::vector<Alternative> alternatives;
    const double misfit = misfitMicroseconds(job, *first, chainSize, traits);
    for (size_t place = 0; place < (first->origin == Origin::CostModel ? choice.configurations.size() : 1); ++place) {
        const Configuration& each = choice.configurations[place];
        if (each.family == first->family && each.microseconds <= limit && inUse.count(each.text()) != 0 &&
            misfitMicroseconds(job, each, chainSize, traits) <= misfit)
            alternatives.push_back(
                {place, programsOf(each.outline(job, traits)), std::max(each.microseconds, first->microseconds)});
    }
    return alternatives;
}

// Gives up a little of the frame's estimated time, so that a cold start builds fewer programs.
void sharePrograms(const std::vector<Job>& jobs, std::vector<Choice>& choices, int chainSize,
                   const DeviceTraits& traits) {
    constexpr double slack = 1.02;
    const std::set<std::string> inUse = configurationsIn(choices);
    std::vector<std::vector<Alternative>> alternatives;
    std::vector<ProgramTimes> times;
    for (size_t job = 0; job < jobs.size(); ++job) {
        ProgramTimes own;
        for (const Alternative& each :
             alternatives.emplace_back(alternativesFor(jobs[job], choices[job], inUse, chainSize, traits)))
            own.emplace(each.programs, each.microseconds);
        if (!own.empty())
            times.push_back(std::move(own));
    }
    const std::set<std::string> kept = fewestPrograms(times, slack);
    const auto rank = [&](const Alternative& each) {
        return std::pair(kept.count(each.programs) == 0, each.microseconds);
    };
    for (size_t job = 0; job < jobs.size(); ++job) {
        const auto best =
            std::min_element(alternatives[job].begin(), alternatives[job].end(),
                             [&](const Alternative& a, const Alternative& b) { return rank(a) < rank(b); });
        if (best != alternatives[job].end())
            choices[job].putFirst(best->place);
    }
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
