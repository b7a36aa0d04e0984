// Turns a network's graph at one input size into a plan. What does not depend on the size is done for the first, and
// found again for the others: programs, packed weights and the self-check's verdicts.
#pragma once

#include "common/recently_used.hpp"
#include "plan_cache.hpp"
#include "tuning/self_check.hpp"
#include "variant.hpp"

namespace cv::ocl4dnn_ext {

struct ForeseenStep {
    std::vector<std::string> layers;
    std::string kernel; // as in a report
    std::vector<ProgramSource> programs;
};

class Binder {
public:
    // Both must outlive this.
    Binder(const Options& options, Target& target) : options_(options), target_(target) {}

    // Hears every job of each plan that is bound from now on.
    using ChoiceObserver = std::function<void(const Job&, const Choice&)>;
    void observeChoices(ChoiceObserver observer) { observer_ = std::move(observer); }

    // Makes the plan the current one of `plans`, whose others go if it needs their memory or bars a kernel. In strict
    // mode, throws a cv::Exception rather than leave a job to the CPU.
    void bindInto(PlanCache& plans, const std::string& key, const std::function<Graph()>& makeGraph,
                  const Variant& variant, bool mayTune);
    // The steps that binding would give if no kernel failed its self-check. Builds and runs nothing.
    std::vector<ForeseenStep> foresee(Graph graph, const Variant& variant);
    // A bundle promises that nothing is compiled, so with one it must have a kernel for each of those steps.
    bool canBind(const Request& request, const Variant& variant) const;
    void requireBundled(const Request& request, const Variant& variant) const;

private:
    std::unique_ptr<Plan> bind(Graph graph, const Variant& variant, Workspace& workspace, bool mayTune);
    Schedule scheduleOf(Graph graph, const Variant& variant) const;
    void tuneNewJobs(const Schedule& schedule);
    std::vector<Choice> choose(Schedule& schedule, SelfCheck check);
    void replaceBarred(const std::vector<Job>& jobs, std::vector<Choice>& choices);
    void reportCpuStep(const Job& job, Choice& choice) const;

    const Options& options_;
    Target& target_;
    ChoiceObserver observer_;
    RecentlyUsed<> tunedJobs_{4096};
    Precedents precedents_;
    int bars_ = 0; // rises when a kernel is barred, which earlier plans may still use
};

} // namespace cv::ocl4dnn_ext
