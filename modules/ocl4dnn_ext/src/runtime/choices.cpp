#include "choices.hpp"

#include "common/error.hpp"
#include "compiler/bundled_selection.hpp"
#include "compiler/separable.hpp"

namespace cv::ocl4dnn_ext {
namespace {

// A CPU has no launch to save, and its kernels cannot fuse them.
std::vector<SeparablePair> pairsWorthTrying(const Schedule& schedule, const Target& target) {
    return target.traits.isCpu ? std::vector<SeparablePair>() : findSeparablePairs(schedule);
}

bool isQuickerFused(const SeparablePair& pair, const Schedule& schedule, const Target& target) {
    if (const auto fuses =
            bundleFuses(pair.fused, schedule.jobs[pair.depthwise], schedule.jobs[pair.pointwise], target))
        return *fuses;
    // Where kernels are small, a frame waits for the host to queue them, and device times leave that out.
    constexpr double queueingMicroseconds = 1.2;
    const auto firstChoice = [&](const Job& job) {
        std::set<std::string> inUse;
        return shortlistFor(job, target, inUse).candidates.front().configuration;
    };
    const Configuration fused = firstChoice(pair.fused);
    const double apart = firstChoice(schedule.jobs[pair.depthwise]).microseconds +
                         firstChoice(schedule.jobs[pair.pointwise]).microseconds + queueingMicroseconds;
    if (fused.microseconds >= apart)
        return false;
    // Few kernels can fuse, so a driver that breaks one is better served by the pair.
    const std::optional<Verdict> verdict = storedVerdict(pair.fused, fused.recipe(pair.fused, target.traits), target);
    return !verdict || verdict->passed;
}

void reportCpuStep(const Job& job, Choice& choice, const Target& target, bool isStrict) {
    const auto* layer = job.as<HostLayer>();
    choice.fallbackReasons.push_back(layer ? layer->reason
                                           : "no kernel for it works on " + target.device.identity().name);
    const std::string name = job.layers.empty() ? "a copy" : "layer '" + job.layers.front() + "'";
    if (isStrict)
        fail(name + " would run on the CPU, which strict mode forbids: " + choice.fallbackReasons.front());
    logWarningOnce(name + " runs on the CPU: " + choice.fallbackReasons.back());
}

} // namespace

void fuseWhereQuicker(Schedule& schedule, const Target& target) {
    std::vector<SeparablePair> quicker;
    for (SeparablePair& pair : pairsWorthTrying(schedule, target))
        if (isQuickerFused(pair, schedule, target))
            quicker.push_back(std::move(pair));
    fuse(schedule, quicker);
}

std::vector<Job> jobsToTune(const Schedule& schedule, const Target& target) {
    std::vector<Job> jobs = schedule.jobs;
    for (SeparablePair& pair : pairsWorthTrying(schedule, target))
        jobs.push_back(std::move(pair.fused));
    return jobs;
}

std::vector<Choice> chooseKernels(const Schedule& schedule, Target& target, bool isStrict, SelfCheck check) {
    const std::vector<Job>& jobs = schedule.jobs;
    std::set<std::string> inUse;
    std::vector<Shortlist> shortlists;
    for (const Job& job : jobs)
        applyBundle(job, target, shortlists.emplace_back(shortlistFor(job, target, inUse)));
    fitToDevice(schedule, shortlists, target);

    std::vector<Choice> choices;
    for (size_t job = 0; job < jobs.size(); ++job) {
        choices.push_back(firstThatPasses(jobs[job], shortlists[job], target, check));
        if (!choices.back().candidate)
            reportCpuStep(jobs[job], choices.back(), target, isStrict);
    }
    return choices;
}

} // namespace cv::ocl4dnn_ext
