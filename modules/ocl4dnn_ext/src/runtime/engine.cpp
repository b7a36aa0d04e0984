#include "engine.hpp"

#include "choices.hpp"
#include "common/error.hpp"
#include "device/device_choice.hpp"
#include "graph/passes.hpp"
#include "store/cache_folder.hpp"
#include "tuning/tuner.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

constexpr size_t mostPlans = 4;
constexpr const char* overflowReason = "a value was too large for FP16, so the network now runs in FP32";
constexpr const char* wildFrameReason = "this frame has a NaN or an infinity and overflowed FP16, so it ran in FP32";

bool isFinite(const Feed& input) {
    return std::all_of(input.values, input.values + input.count, [](float value) { return std::isfinite(value); });
}

bool usesSubgroups(const Options& options) {
    const char* variable = std::getenv("OPENCV_OCL4DNN_SUBGROUPS");
    const std::string value = variable ? toLowerCase(variable) : "";
    if (value == "0" || value == "false" || value == "off")
        return false;
    if (!value.empty() && value != "1" && value != "true" && value != "on")
        fail("OPENCV_OCL4DNN_SUBGROUPS is '" + std::string(variable) + "'. Set it to 0 or 1");
    return options.subgroups;
}

Options validated(Options options) {
    if (options.precision != PRECISION_FP32 && options.precision != PRECISION_FP16)
        fail("Options::precision is neither PRECISION_FP32 nor PRECISION_FP16");
    if (!(options.tuningSeconds >= 0))
        fail("Options::tuningSeconds must be zero or more");
    return options;
}

std::shared_ptr<const Bundle> bundleFor(const Options& options, const Device& device) {
    const char* variable = std::getenv("OPENCV_OCL4DNN_BUNDLE");
    const std::string file = options.bundle.empty() && variable ? variable : options.bundle;
    return file.empty() ? nullptr : std::make_shared<const Bundle>(readBundle(file, device.identity().name));
}

Target targetFor(const Options& options, Device& device) {
    return {device, resolveCacheFolder(options.cacheDirectory), usesSubgroups(options), bundleFor(options, device)};
}

} // namespace

Engine::Engine(Options options)
    : options_(validated(std::move(options))), target_(targetFor(options_, chooseDevice(options_.device))) {}

Engine::Engine(Options options, Device& device)
    : options_(validated(std::move(options))), target_(targetFor(options_, device)) {}

void Engine::start(const Request& request, std::vector<Feed> inputs) {
    request_ = request;
    inputs_ = std::move(inputs);
    frameNeedsFp32_ = false;
    startFrame();
}

bool Engine::storesHalves() const {
    return options_.precision == PRECISION_FP16 && !hasOverflowed_ && !frameNeedsFp32_;
}

void Engine::startFrame() {
    isRunning_ = false;
    try {
        bringPlanToFront();
        plans_.front().plan->start(inputs_);
    } catch (const DeviceError& error) {
        rerunOnHost(error);
    }
    isRunning_ = true;
}

void Engine::finish() {
    while (std::exchange(isRunning_, false)) {
        try {
            if (plans_.front().plan->finish())
                return;
        } catch (const DeviceError& error) {
            rerunOnHost(error);
            return;
        }
        if (!storesHalves()) {
            rerunOnHost({"a kernel wrote outside its outputs", false});
            return;
        }
        // A broken frame says nothing about the range of those to come.
        if (std::all_of(inputs_.begin(), inputs_.end(), isFinite)) {
            hasOverflowed_ = true;
            logWarning(overflowReason);
            forgetPlans();
        } else {
            frameNeedsFp32_ = true;
            logWarningOnce(wildFrameReason);
        }
        startFrame();
    }
}

void Engine::releaseOutputs() {
    for (const KeptPlan& kept : plans_)
        kept.plan->releaseOutputs();
}

void Engine::bringPlanToFront() {
    const std::string key = request_.key + (frameNeedsFp32_ ? " in FP32" : "");
    const auto known =
        std::find_if(plans_.begin(), plans_.end(), [&](const KeptPlan& kept) { return kept.key == key; });
    if (known != plans_.end()) {
        plans_.splice(plans_.begin(), plans_, known);
        return;
    }
    if (plans_.size() >= mostPlans)
        plans_.pop_back();
    try {
        plans_.push_front({key, compile()});
    } catch (const DeviceError& error) {
        if (!error.lacksMemory() || plans_.empty())
            throw;
        forgetPlans();
        plans_.push_front({key, compile()});
    }
}

Schedule Engine::scheduleFor(const Request& request) const {
    Graph graph = request.makeGraph(Processor::Device);
    optimize(graph);
    Schedule schedule = place(std::move(graph), storesHalves());
    requireRoomFor(schedule, target_);
    return schedule;
}

std::unique_ptr<Plan> Engine::compile() {
    if (!target_.device.hasCompiler() && !target_.bundle)
        throw DeviceError("it has no compiler. Make a bundle for it with `ocl4dnn bundle`, and name that in "
                          "Options::bundle or OPENCV_OCL4DNN_BUNDLE",
                          false);
    Schedule schedule = scheduleFor(request_);
    if (options_.tuningSeconds > 0)
        tuneNewJobs(schedule);
    fuseWhereQuicker(schedule, target_);
    const std::vector<Choice> choices = chooseKernels(schedule, target_, options_.strict);
    for (size_t job = 0; observer_ && job < choices.size(); ++job)
        observer_(schedule.jobs[job], choices[job]);
    return makeDevicePlan(std::move(schedule), choices, target_);
}

std::vector<ForeseenStep> Engine::foresee(const Request& request) {
    Schedule schedule = scheduleFor(request);
    fuseWhereQuicker(schedule, target_);
    const std::vector<Choice> choices = chooseKernels(schedule, target_, options_.strict, SelfCheck::AssumePassed);
    std::vector<ForeseenStep> steps;
    for (size_t job = 0; job < choices.size(); ++job) {
        ForeseenStep& step = steps.emplace_back(ForeseenStep{schedule.jobs[job].layers, "cpu"});
        if (const std::optional<Candidate>& candidate = choices[job].candidate) {
            step.kernel = candidate->configuration.text();
            for (Launch& launch : candidate->configuration.recipe(schedule.jobs[job], target_.traits).launches)
                step.programs.push_back(std::move(launch.program));
        }
    }
    return steps;
}

void Engine::tuneNewJobs(const Schedule& schedule) {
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
        fuseWhereQuicker(fused, target_);
        return fused.jobs;
    };
    if (!untuned.empty())
        tune(untuned, target_, options_.tuningSeconds, options_.tuningProgress, jobsInUse);
}

// Only this request moves to the CPU. The next size, or the next Net, tries the device again.
void Engine::rerunOnHost(const DeviceError& error) {
    forgetPlans();
    const std::string failure = target_.device.identity().name + " failed: " + error.what();
    if (options_.strict)
        fail(failure + ". Without strict mode the network would run on the CPU");
    logWarningOnce(failure + "; the network runs on the CPU");
    Graph graph = request_.makeGraph(Processor::Host);
    removeDeadNodes(graph);
    plans_.push_front({request_.key, makeHostPlan(place(std::move(graph), false)), failure + "; it runs on the CPU"});
    plans_.front().plan->start(inputs_);
}

Report Engine::report() const {
    Report report{target_.device.identity().name, target_.device.identity().driver, options_.precision};
    if (hasOverflowed_ || frameNeedsFp32_) {
        report.precision = PRECISION_FP32;
        report.fallbackReasons.emplace_back(hasOverflowed_ ? overflowReason : wildFrameReason);
    }
    if (plans_.empty())
        return report;
    plans_.front().plan->describe(report);
    if (!plans_.front().fallbackReason.empty()) {
        report.precision = PRECISION_FP32;
        report.fallbackReasons.push_back(plans_.front().fallbackReason);
    }
    return report;
}

Report Engine::profile(int runs) {
    if (plans_.empty())
        fail("there is nothing to profile yet. Call forward() first");
    if (runs < 1)
        fail("a profile needs at least one run");
    Plan& plan = *plans_.front().plan;
    Report result = report();
    std::vector<std::vector<double>> times(result.steps.size());
    try {
        for (int run = 0; run < runs; ++run) {
            const std::vector<double> microseconds = plan.timeSteps();
            for (size_t step = 0; step < times.size(); ++step)
                times[step].push_back(microseconds[step]);
        }
    } catch (const DeviceError& error) {
        fail("cannot profile on " + result.device + ": " + error.what());
    }
    for (size_t index = 0; index < times.size(); ++index) {
        StepReport& step = result.steps[index];
        std::nth_element(times[index].begin(), times[index].begin() + runs / 2, times[index].end());
        step.microseconds = times[index][runs / 2];
        if (step.microseconds > 0)
            step.shareOfPeak =
                plan.arithmeticOfStep(index) / step.microseconds / target_.traits.peakOperationsPerMicrosecond();
    }
    return result;
}

} // namespace cv::ocl4dnn_ext
