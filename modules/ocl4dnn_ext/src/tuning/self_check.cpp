#include "self_check.hpp"

#include "builds_ahead.hpp"
#include "compiler/verdicts.hpp"
#include "range_check.hpp"
#include "test_bench.hpp"

#include <map>
#include <mutex>
#include <set>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

// Stand-ins are small, and most of their time is the host's. This only stores passes: a failure is left for the job's
// own turn to find and report.
void checkStandInsAhead(const std::vector<Job>& jobs, std::vector<Choice>& choices, const std::vector<size_t>& wanted,
                        Target& target) {
    std::mutex storing;
    target.crew->forEach(wanted.size(), 1, [&](size_t place) {
        // A network's last jobs have the most weights, and so take longest.
        const size_t index = wanted[wanted.size() - 1 - place];
        const Configuration& first = *choices[index].first();
        if (storedVerdict(jobs[index], first.outline(jobs[index], target.traits), target))
            return;
        const std::optional<Job> standIn = standInFor(jobs[index], first, target);
        if (!standIn)
            return;
        TestBench bench(*standIn, target);
        if (const Verdict verdict = bench.check(first); verdict.passed) {
            choices[index].data = bench.data();
            const std::lock_guard lock(storing);
            storeVerdict(*standIn, first, verdict, target);
        }
    });
}

// Checks a new program on two images too, while the GPU waits for its compiler anyway. Otherwise a network's first
// batch would have to check every program again. A failure is not stored: that first batch finds and reports it.
std::optional<Job> passingBatch(const Job& job, const Configuration& configuration, Target& target) {
    constexpr int rows = 3;
    const Definition& definition = job.task().definition();
    const std::optional<Task> task = target.traits.isCpu || job.tasks.size() > 1
                                         ? std::nullopt
                                         : definition.onTwoImages(definition.cropped(job.task(), 1, rows));
    if (!task)
        return std::nullopt;
    const Job batch{{*task}, job.layers};
    const bool passes = programsOf(configuration.recipe(batch, target.traits)) ==
                            programsOf(configuration.outline(job, target.traits)) &&
                        TestBench(batch, target).check(configuration).passed;
    return passes ? std::optional(batch) : std::nullopt;
}

Choice firstThatPasses(const Job& job, Choice choice, Target& target, SelfCheck check) {
    const std::vector<Configuration> ranked = std::exchange(choice.configurations, {});
    std::map<const Family*, int> failures;
    std::set<std::string> tried;
    std::vector<std::tuple<Job, const Configuration*, Verdict>> newVerdicts;
    for (const Configuration& configuration : ranked) {
        if ((failures[configuration.family] >= mostFailuresInFamily && configuration.microseconds < lastResort) ||
            !tried.insert(configuration.text()).second)
            continue;
        std::optional<Verdict> verdict = storedVerdict(job, configuration.outline(job, target.traits), target);
        if (!verdict && check == SelfCheck::Run) {
            const Job checked = standInFor(job, configuration, target).value_or(job);
            TestBench bench(checked, target);
            verdict = bench.check(configuration);
            if (verdict->passed && !hasEverPassed(configuration.outline(job, target.traits), target)) {
                verdict = checkRanges(job, configuration, target);
                if (const std::optional<Job> batch =
                        verdict->passed ? passingBatch(job, configuration, target) : std::nullopt)
                    newVerdicts.emplace_back(*batch, &configuration, *verdict);
            }
            newVerdicts.emplace_back(checked, &configuration, *verdict);
            choice.data = bench.data();
        }
        if (!verdict || verdict->passed) {
            choice.configurations = {configuration};
            break;
        }
        ++failures[configuration.family];
        choice.fallbackReasons.push_back(barredText(configuration, *verdict));
    }
    // When nothing passes, the fault may be a lost device rather than the kernels, and must not outlast it.
    if (choice.first()) {
        for (const auto& [checked, configuration, verdict] : newVerdicts) {
            storeVerdict(checked, *configuration, verdict, target);
            choice.hasBarred |= !verdict.passed;
        }
    }
    return choice;
}

} // namespace

Choice firstThatPasses(const Job& job, Choice choice, Target& target) {
    return firstThatPasses(job, std::move(choice), target, SelfCheck::Run);
}

void keepFirstThatPass(const std::vector<Job>& jobs, std::vector<Choice>& choices, Target& target, SelfCheck check) {
    std::vector<size_t> readyNow;
    std::vector<size_t> onNewPaths;
    std::set<std::string> seenJobs;
    std::vector<std::vector<ProgramSource>> toBuild;
    std::vector<std::vector<size_t>> waiting; // for each of those
    std::map<std::string, size_t> places;     // in both
    for (size_t index = 0; index < jobs.size(); ++index) {
        const Configuration* first = choices[index].first();
        if (!first)
            continue;
        const Recipe& recipe = first->outline(jobs[index], target.traits);
        const std::optional<Verdict> verdict = storedVerdict(jobs[index], recipe, target);
        if (verdict && verdict->passed) {
            choices[index].configurations.resize(1);
        } else if (verdict || check != SelfCheck::Run || target.traits.isCpu) {
            // A CPU's cores would only take turns with each other.
            readyNow.push_back(index);
        } else if (hasEverPassed(recipe, target)) {
            readyNow.push_back(index);
            if (seenJobs.insert(describe(jobs[index])).second)
                onNewPaths.push_back(index);
        } else {
            const auto [place, isNew] = places.try_emplace(programsOf(recipe), toBuild.size());
            if (isNew) {
                toBuild.push_back(recipe.programs());
                waiting.emplace_back();
            }
            waiting[place->second].push_back(index);
        }
    }
    const auto decide = [&](const std::vector<size_t>& indices) {
        for (const size_t index : indices)
            choices[index] = firstThatPasses(jobs[index], std::move(choices[index]), target, check);
    };
    BuildsAhead builds(std::move(toBuild), target);
    checkStandInsAhead(jobs, choices, onNewPaths, target);
    decide(readyNow);
    for (size_t count = 0; count < waiting.size(); ++count)
        decide(waiting[builds.nextBuilt()]);
}

} // namespace cv::ocl4dnn_ext
