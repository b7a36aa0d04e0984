#include "selection.hpp"

#include "common/digest.hpp"
#include "common/error.hpp"
#include "store/migration.hpp"
#include "tuning/test_bench.hpp"

#include <algorithm>
#include <map>

namespace cv::ocl4dnn_ext {
namespace {

std::string programsOnJob(const Job& job, const Recipe& recipe) {
    return programsOf(recipe) + " on " + digestOf(describe(job));
}

std::string barredText(const Configuration& configuration, const Verdict& verdict) {
    return "kernel '" + configuration.text() + "' is barred: " + verdict.reason;
}

void favourThoseInUse(std::vector<Configuration>& configurations, const std::set<std::string>& inUse) {
    if (configurations.empty())
        return;
    constexpr double worthAProgram = 1.1;
    const double limit = configurations.front().microseconds * worthAProgram;
    for (auto each = configurations.begin(); each != configurations.end() && each->microseconds <= limit; ++each) {
        if (inUse.count(each->text()) != 0) {
            std::rotate(configurations.begin(), each, each + 1);
            return;
        }
    }
}

// Tuning of a family's present version comes first. That of another is still a better guess than the cost model's.
void addTuned(const Job& job, const Target& target, std::vector<Configuration>& configurations, Shortlist& shortlist) {
    TuningLookup lookup = target.configurations.find(target.tuningKeyOf(job));
    shortlist.notes = std::move(lookup.missReasons);
    std::vector<Candidate> outdated;
    for (const TunedEntry& entry : lookup.entries) {
        const auto offered = std::find_if(configurations.begin(), configurations.end(), [&](const Configuration& each) {
            return each.text() == entry.configuration;
        });
        if (offered == configurations.end()) {
            if (shortlist.candidates.empty())
                shortlist.notes.push_back("the tuned kernel '" + entry.configuration + "' is not on offer here");
            continue;
        }
        const bool isCurrent = migratedSource(entry.source) == sourceOfVersion(offered->family->version);
        Candidate candidate{*offered, entry.origin};
        candidate.configuration.microseconds = entry.microseconds;
        (isCurrent ? shortlist.candidates : outdated).push_back(std::move(candidate));
    }
    if (shortlist.candidates.empty() && !outdated.empty())
        shortlist.notes.emplace_back("its tuning was measured on another version of the kernel");
    shortlist.candidates.insert(shortlist.candidates.end(), outdated.begin(), outdated.end());
}

} // namespace

Shortlist shortlistFor(const Job& job, const Target& target, std::set<std::string>& inUse) {
    Shortlist shortlist;
    std::vector<Configuration> configurations = configurationsFor(job, target.traits);
    if (configurations.empty())
        return shortlist;
    addTuned(job, target, configurations, shortlist);
    favourThoseInUse(configurations, inUse);
    for (Configuration& configuration : configurations)
        shortlist.candidates.push_back({std::move(configuration)});
    inUse.insert(shortlist.candidates.front().configuration.text());
    return shortlist;
}

std::optional<Verdict> storedVerdict(const Job& job, const Recipe& recipe, const Target& target) {
    const std::optional<Verdict> bar = target.configurations.verdict(programsOf(recipe));
    return bar ? bar : target.configurations.verdict(programsOnJob(job, recipe));
}

void storeVerdict(const Job& job, const Configuration& configuration, const Verdict& verdict, Target& target) {
    const Recipe recipe = configuration.recipe(job, target.traits);
    target.configurations.storeVerdict(verdict.passed ? programsOnJob(job, recipe) : programsOf(recipe), verdict);
    if (!verdict.passed)
        logWarning("on " + target.device.identity().name + ", " + barredText(configuration, verdict));
}

Choice firstThatPasses(const Job& job, const Shortlist& shortlist, Target& target, SelfCheck check) {
    // A driver that breaks this many of a family's configurations will break the other hundred too.
    constexpr int mostFailuresInFamily = 3;
    Choice choice{std::nullopt, shortlist.notes};
    std::optional<TestBench> bench;
    std::map<const Family*, int> failures;
    std::set<std::string> tried;
    std::vector<std::pair<const Configuration*, Verdict>> newVerdicts;
    for (const Candidate& candidate : shortlist.candidates) {
        const Configuration& configuration = candidate.configuration;
        if ((failures[configuration.family] >= mostFailuresInFamily && configuration.microseconds < lastResort) ||
            !tried.insert(configuration.text()).second)
            continue;
        std::optional<Verdict> verdict = storedVerdict(job, configuration.recipe(job, target.traits), target);
        if (!verdict && check == SelfCheck::Run) {
            verdict = (bench ? *bench : bench.emplace(job, target)).check(configuration);
            newVerdicts.emplace_back(&configuration, *verdict);
            choice.data = bench->data();
        }
        if (!verdict || verdict->passed) {
            choice.candidate = candidate;
            break;
        }
        ++failures[configuration.family];
        choice.fallbackReasons.push_back(barredText(configuration, *verdict));
    }
    // When nothing passes, the fault may be a lost device rather than the kernels, and must not outlast it.
    if (choice.candidate)
        for (const auto& [configuration, verdict] : newVerdicts)
            storeVerdict(job, *configuration, verdict, target);
    return choice;
}

} // namespace cv::ocl4dnn_ext
