#include "binder.hpp"

#include "common/error.hpp"
#include "compiler/bundled_selection.hpp"
#include "compiler/footprint.hpp"
#include "compiler/fused_pairs.hpp"
#include "compiler/joint_selection.hpp"
#include "compiler/verdicts.hpp"
#include "ops/optimize.hpp"
#include "packing_ahead.hpp"
#include "tuning/tuner.hpp"

#include <algorithm>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

bool mayKeepState(const Node& node) {
    return node.as<HostLayer>() && node.as<HostLayer>()->mayKeepState;
}

} // namespace

void Binder::bindInto(PlanCache& plans, const std::string& key, const std::function<Graph()>& makeGraph,
                      const Variant& variant, bool mayTune) {
    if (!target_.device.hasCompiler() && !target_.bundle)
        throw DeviceError("it has no compiler. Make a bundle for it with `ocl4dnn bundle`, and name that in "
                          "Options::bundle or OPENCV_OCL4DNN_BUNDLE",
                          false);
    const auto attempt = [&] {
        const int earlierBars = bars_;
        Graph graph = makeGraph();
        KeptPlan bound{nullptr, "", outputFactsOf(graph),
                       std::any_of(graph.nodes.begin(), graph.nodes.end(), mayKeepState)};
        bound.plan = bind(std::move(graph), variant, plans.workspace(), mayTune);
        if (bars_ != earlierBars)
            plans.dropPlans();
        plans.keep(key, std::move(bound));
    };
    try {
        attempt();
    } catch (const DeviceError& error) {
        if (!error.lacksMemory() || !plans.current())
            throw;
        plans.clear();
        attempt();
    }
}

std::unique_ptr<Plan> Binder::bind(Graph graph, const Variant& variant, Workspace& workspace, bool mayTune) {
    Schedule schedule = scheduleOf(std::move(graph), variant);
    if (mayTune && options_.tuningSeconds > 0)
        tuneNewJobs(schedule);
    // Weights stay on the device for as long as some plan uses them.
    std::set<std::string>& packed = precedents_.packedWeights;
    for (auto key = packed.begin(); key != packed.end();)
        key = target_.device.isShared(*key) ? std::next(key) : packed.erase(key);

    const std::vector<Choice> choices = choose(schedule, SelfCheck::Run);
    for (size_t job = 0; observer_ && job < choices.size(); ++job)
        observer_(schedule.jobs[job], choices[job]);
    std::unique_ptr<Plan> plan = makeDevicePlan(std::move(schedule), choices, target_, workspace);
    packed.insert(plan->weightKeys().begin(), plan->weightKeys().end());
    return plan;
}

std::vector<ForeseenStep> Binder::foresee(Graph graph, const Variant& variant) {
    Schedule schedule = scheduleOf(std::move(graph), variant);
    const std::vector<Choice> choices = choose(schedule, SelfCheck::AssumePassed);
    std::vector<ForeseenStep> steps;
    for (size_t job = 0; job < choices.size(); ++job) {
        ForeseenStep& step = steps.emplace_back(ForeseenStep{schedule.jobs[job].layers, "cpu"});
        if (const Configuration* configuration = choices[job].first()) {
            step.kernel = configuration->text();
            step.programs = configuration->recipe(schedule.jobs[job], target_.traits).programs();
        }
    }
    return steps;
}

void Binder::requireBundled(const Request& request, const Variant& variant) const {
    if (!canBind(request, variant))
        fail("the bundle lacks the kernels for that. Repeat your `ocl4dnn bundle` command, also without --fp16");
}

bool Binder::canBind(const Request& request, const Variant& variant) const {
    if (!target_.bundle)
        return true;
    Schedule schedule = scheduleOf(variant.graphOf(request), variant);
    fuseAndRank(schedule, target_);
    return std::all_of(schedule.jobs.begin(), schedule.jobs.end(),
                       [&](const Job& job) { return job.as<HostLayer>() || isInBundle(job, target_); });
}

Schedule Binder::scheduleOf(Graph graph, const Variant& variant) const {
    optimize(graph, variant.storage, variant.inFloats, target_.traits.isCpu ? Launches::Cheap : Launches::Dear);
    Schedule schedule = place(std::move(graph));
    requireRoomFor(schedule, target_);
    return schedule;
}

void Binder::tuneNewJobs(const Schedule& schedule) {
    if (target_.bundle) {
        logWarningOnce("nothing is tuned, since the bundle fixes the kernels. Tune first, and then make the bundle");
        return;
    }
    const std::vector<Job> jobs = jobsToTune(schedule, target_);
    std::vector<Job> untuned;
    std::copy_if(jobs.begin(), jobs.end(), std::back_inserter(untuned),
                 [&](const Job& job) { return !tunedJobs_.find(describe(job)); });
    for (const Job& job : untuned)
        tunedJobs_.insert(describe(job));
    const auto jobsInUse = [&] {
        Schedule fused = schedule;
        fuseAndRank(fused, target_);
        return fused.jobs;
    };
    if (!untuned.empty())
        tune(untuned, target_, options_.tuningSeconds, options_.tuningProgress, jobsInUse);
}

std::vector<Choice> Binder::choose(Schedule& schedule, SelfCheck check) {
    const std::shared_ptr<void> memo = target_.configurations.readVerdictsOnce();
    std::vector<Choice> choices = fuseAndRank(schedule, target_, precedents_);
    const std::vector<Job>& jobs = schedule.jobs;
    weighTogether(jobs, choices, target_, precedents_);
    fitToDevice(schedule, choices, target_);
    std::optional<PackingAhead> packing;
    if (check == SelfCheck::Run)
        packing.emplace(jobs, choices, target_);
    const int earlierBars = bars_;
    keepFirstThatPass(jobs, choices, target_, check);
    for (const Choice& choice : choices)
        bars_ += choice.hasBarred;
    for (int known = earlierBars; std::exchange(known, bars_) != bars_;)
        replaceBarred(jobs, choices);
    if (packing)
        packing->handOver(choices);
    for (size_t job = 0; job < jobs.size(); ++job)
        if (!choices[job].first())
            reportCpuStep(jobs[job], choices[job]);
    return choices;
}

// A job may have taken a program on trust that then failed for a later job.
void Binder::replaceBarred(const std::vector<Job>& jobs, std::vector<Choice>& choices) {
    for (size_t index = 0; index < jobs.size(); ++index) {
        const Job& job = jobs[index];
        const Configuration* chosen = choices[index].first();
        const auto verdict = chosen ? storedVerdict(job, chosen->outline(job, target_.traits), target_) : std::nullopt;
        if (!verdict || verdict->passed)
            continue;
        Choice choice = rankConfigurations(job, target_, precedents_);
        applyBundle(job, target_, choice);
        choices[index] = firstThatPasses(job, std::move(choice), target_);
        bars_ += choices[index].hasBarred;
    }
}

void Binder::reportCpuStep(const Job& job, Choice& choice) const {
    const auto* layer = job.as<HostLayer>();
    choice.fallbackReasons.push_back(layer ? layer->reason
                                           : "no kernel for it works on " + target_.device.identity().name);
    const std::string name = job.layers.empty() ? "a copy" : "layer '" + job.layers.front() + "'";
    if (options_.strict)
        fail(name + " would run on the CPU, which strict mode forbids: " + choice.fallbackReasons.front());
    logWarningOnce(name + " runs on the CPU: " + choice.fallbackReasons.back());
}

} // namespace cv::ocl4dnn_ext
