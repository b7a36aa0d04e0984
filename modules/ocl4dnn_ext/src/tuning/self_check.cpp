#include "self_check.hpp"

#include "common/side_by_side.hpp"
#include "compiler/verdicts.hpp"
#include "range_check.hpp"
#include "test_bench.hpp"

#include <map>
#include <set>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

// A bench, and the job that a verdict from it speaks of.
struct Trial {
    Trial(Job checked, Target& target) : job(std::move(checked)), bench(job, target) {}

    Job job;
    TestBench bench;
};

// A GPU's compiler can work on several programs at once, at least in part, and the checks run meanwhile.
std::future<void> buildAhead(std::vector<Launch> launches, Target& target) {
    if (target.traits.isCpu || launches.size() < 2)
        return {};
    return std::async([launches = std::move(launches), &target] {
        sideBySide(launches.size(), 1, [&](size_t index) {
            try {
                target.device.makeKernel(launches[index].program, target.programs, 1, {});
            } catch (const DeviceError&) { // NOLINT(bugprone-empty-catch): its check builds it again, and reports.
            }
        });
    });
}

// `prepared` may hold a trial for the first configuration.
Choice firstThatPasses(const Job& job, Choice choice, Target& target, SelfCheck check,
                       std::unique_ptr<Trial> prepared) {
    const std::vector<Configuration> ranked = std::exchange(choice.configurations, {});
    std::map<const Family*, int> failures;
    std::set<std::string> tried;
    std::vector<std::tuple<Job, const Configuration*, Verdict>> newVerdicts;
    for (const Configuration& configuration : ranked) {
        std::unique_ptr<Trial> trial = std::exchange(prepared, nullptr);
        if ((failures[configuration.family] >= mostFailuresInFamily && configuration.microseconds < lastResort) ||
            !tried.insert(configuration.text()).second)
            continue;
        std::optional<Verdict> verdict = storedVerdict(job, configuration.outline(job, target.traits), target);
        if (!verdict && check == SelfCheck::Run) {
            if (!trial)
                trial = std::make_unique<Trial>(standInFor(job, configuration, target).value_or(job), target);
            verdict = trial->bench.check(configuration);
            if (verdict->passed && !hasEverPassed(configuration.outline(job, target.traits), target))
                verdict = checkRanges(job, configuration, target);
            newVerdicts.emplace_back(trial->job, &configuration, *verdict);
            choice.data = trial->bench.data();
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
    return firstThatPasses(job, std::move(choice), target, SelfCheck::Run, nullptr);
}

void keepFirstThatPass(const std::vector<Job>& jobs, std::vector<Choice>& choices, Target& target, SelfCheck check) {
    std::map<size_t, std::unique_ptr<Trial>> undecided;
    std::set<std::string> preparedPrograms;
    std::vector<Launch> unchecked;
    for (size_t index = 0; index < jobs.size(); ++index) {
        const Configuration* first = choices[index].first();
        if (!first)
            continue;
        const Recipe& recipe = first->outline(jobs[index], target.traits);
        const std::optional<Verdict> verdict = storedVerdict(jobs[index], recipe, target);
        if (verdict && verdict->passed) {
            choices[index].configurations.resize(1);
            continue;
        }
        // Stand-ins are small, so the host can seed them all at once. One for each program is often enough.
        std::unique_ptr<Trial>& trial = undecided[index];
        if (verdict || check != SelfCheck::Run || !preparedPrograms.insert(programsOf(recipe)).second)
            continue;
        if (std::optional<Job> standIn = standInFor(jobs[index], *first, target))
            trial = std::make_unique<Trial>(std::move(*standIn), target);
        else
            unchecked.insert(unchecked.end(), recipe.launches.begin(), recipe.launches.end());
    }
    const std::future<void> building = buildAhead(std::move(unchecked), target);
    for (auto& [index, trial] : undecided)
        choices[index] = firstThatPasses(jobs[index], std::move(choices[index]), target, check, std::move(trial));
}

} // namespace cv::ocl4dnn_ext
