#include "engine.hpp"

#include "common/error.hpp"
#include "device/device_choice.hpp"
#include "profile.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

constexpr const char* overflowReason = "a value was too large for FP16, so the network now runs in FP32";
constexpr const char* nonFiniteReason = "FP16 gave a NaN or an infinity, so the network now runs in FP32";
constexpr const char* wildFrameReason = "this frame has a NaN or an infinity and overflowed FP16, so it ran in FP32";

bool isFinite(const Feed& input) {
    return areFinite(input.values, input.count);
}

Fp16Sampler::Outputs copiedOutputs(const KeptPlan& kept) {
    Fp16Sampler::Outputs outputs;
    for (const OutputFacts& facts : kept.outputs) {
        const std::shared_ptr<float> values = kept.plan->output(outputs.size());
        outputs.push_back({{values.get(), values.get() + facts.count}, facts.followsDecision});
    }
    return outputs;
}

// Returns why `work` could not be done, or else an empty string.
std::string obstacleTo(const std::function<void()>& work) {
    try {
        work();
        return "";
    } catch (const DeviceError& error) {
        return error.what();
    } catch (const Exception& error) {
        return error.err;
    } catch (const std::bad_alloc&) {
        return "the host is out of memory";
    }
}

} // namespace

Engine::Engine(Options options)
    : options_(validated(std::move(options))), target_(targetFor(options_, chooseDevice(options_.device))) {}

Engine::Engine(Options options, Device& device)
    : options_(validated(std::move(options))), target_(targetFor(options_, device)) {}

void Engine::sendAhead(size_t index, const float* values, size_t firstByte, size_t endByte) {
    if (plans_.current())
        obstacleTo([&] { plan().sendAhead(index, values, firstByte, endByte); });
}

void Engine::start(const Request& request, std::vector<Feed> inputs, Delivery delivery) {
    request_ = request;
    inputs_ = std::move(inputs);
    delivery_ = std::move(delivery);
    frameNeedsFp32_ = false;
    if (samples()) {
        // A CPU's compiler would only take turns with itself, and tuning needs the device alone.
        if (!plans_.current() && !samplingPlans_ && !target_.traits.isCpu && !isBundling() &&
            options_.tuningSeconds == 0)
            obstacleTo([&] { samplingPlans().prepare(request_); });
        sampler_.recall(request_, [this](const Variant& found) { return binder_.canBind(request_, found); });
    }
    startFrame();
}

void Engine::forgetPlans() {
    plans_.clear();
    samplingPlans_.reset();
    sampler_.restart();
}

bool Engine::storesHalves() const {
    return options_.precision == PRECISION_FP16 && whyInFp32_.empty() && !frameNeedsFp32_;
}

Variant Engine::variant() const {
    if (!storesHalves())
        return {};
    return {ElementType::Float16, sampler_.inFloats()};
}

void Engine::startFrame() {
    isRunning_ = false;
    try {
        findOrBindPlan(variant(), true);
        plan().start(inputs_, {delivery_.onDevice, delivery_.reachesHost || watchesOutputs()});
    } catch (const DeviceError& error) {
        rerunOnHost(error);
    } catch (...) {
        samplingPlans_.reset();
        throw;
    }
    isRunning_ = true;
}

void Engine::finish() {
    if (!isRunning_)
        return;
    // While the device is still at work.
    const bool isDue = samples() && sampler_.isDue(request_, inputs_);
    const bool canSample = isDue && std::all_of(inputs_.begin(), inputs_.end(), isFinite);
    finishFrame();
    if (canSample && storesHalves() && hasDelivered())
        sample();
    else if (isDue)
        sampler_.restart();
    if (!whyInFp32_.empty())
        samplingPlans_.reset();
    else if (samplingPlans_)
        samplingPlans_->awaitPreparation();
}

void Engine::settle() {
    try {
        if (plans_.current())
            plan().settle();
    } catch (const DeviceError& error) {
        // The next frame will meet a lasting fault itself.
        logWarningOnce("cannot try chains of layers: " + std::string(error.what()));
    }
}

SamplingPlans& Engine::samplingPlans() {
    return samplingPlans_ ? *samplingPlans_ : samplingPlans_.emplace(options_, target_.device, observer_);
}

void Engine::finishFrame() {
    while (std::exchange(isRunning_, false)) {
        FrameStatus status = STATUS_DONE;
        try {
            status = plan().finish();
        } catch (const DeviceError& error) {
            rerunOnHost(error);
            return;
        }
        if (status == STATUS_DONE && outputsAreFinite())
            return;
        // The host's reference throws with the layer and the index. If it does not, the fault is a half's.
        if (status == STATUS_BAD_INDEX)
            makeHostPlan(place(request_.makeGraph(Processor::Host)))->start(inputs_, {});
        if (!storesHalves()) {
            rerunOnHost({"a kernel wrote outside its outputs", false});
            return;
        }
        // A broken frame says nothing about the range of those to come.
        if (std::all_of(inputs_.begin(), inputs_.end(), isFinite)) {
            logWarning(whyInFp32_ = status == STATUS_DONE ? nonFiniteReason : overflowReason);
            plans_.clear();
        } else if (status == STATUS_DONE) {
            return;
        } else {
            frameNeedsFp32_ = true;
            logWarningOnce(wildFrameReason);
        }
        startFrame();
    }
}

bool Engine::watchesOutputs() const {
    const std::vector<OutputFacts>& outputs = plans_.current()->outputs;
    return storesHalves() && std::any_of(outputs.begin(), outputs.end(), std::mem_fn(&OutputFacts::needsWatching));
}

// In FP32 they are what the model gives, whatever that is.
bool Engine::outputsAreFinite() const {
    const std::vector<OutputFacts>& outputs = plans_.current()->outputs;
    if (!storesHalves())
        return true;
    for (size_t index = 0; index < outputs.size(); ++index)
        if (outputs[index].needsWatching && !areFinite(output(index).get(), outputs[index].count))
            return false;
    return true;
}

void Engine::sample() {
    const auto giveUp = [&](const std::string& obstacle) {
        logWarningOnce(whyNotSampled_ = "FP16 frames are not compared with FP32: " + obstacle);
    };
    if (plans_.current()->mayKeepState)
        return giveUp("a layer of the program's own may not expect to run twice");

    const std::string present = variant().key();
    std::set<std::string> tried;
    const auto run = [&](const Variant& trial) {
        if (trial.key() == present && tried.empty() && delivery_.reachesHost)
            return copiedOutputs(*plans_.current());
        if (!SamplingPlans::runs(trial))
            tried.insert(trial.key());
        return runVariant(trial);
    };
    const std::vector<OutputFacts>& outputs = plans_.current()->outputs;
    Fp16Sampler::Sample frame{
        run, std::any_of(outputs.begin(), outputs.end(), std::mem_fn(&OutputFacts::followsDecision)), !isBundling()};
    whyNotSampled_.clear();
    bool isAccepted = false;
    if (const std::string obstacle = obstacleTo([&] { isAccepted = sampler_.accepts(frame); }); !obstacle.empty()) {
        giveUp(obstacle);
    } else if (isAccepted) {
        if (tried.empty() && storesHalves())
            return;
    } else if (const std::string other = obstacleTo([&] { sampler_.mend(request_, frame); }); !other.empty()) {
        logWarning(whyInFp32_ = "FP16 differs from FP32, and the network now runs in FP32, since no mixture of the two "
                                "could be tried: " +
                                other);
    }
    if (!isAccepted)
        samplingPlans_.reset();
    // Once more, so that the outputs and the report are those of the plan that later frames take.
    startFrame();
    finishFrame();
    tried.insert(present);
    for (const std::string& key : tried)
        plans_.drop(request_.key + key);
}

Fp16Sampler::Outputs Engine::runVariant(const Variant& wanted) {
    const bool isExact = wanted.storage == ElementType::Float32;
    if (!SamplingPlans::runs(wanted) && !plans_.find(request_.key + wanted.key())) {
        binder_.requireBundled(request_, wanted);
        findOrBindPlan(wanted, false);
    }
    const KeptPlan& kept = SamplingPlans::runs(wanted) ? samplingPlans().planFor(request_, wanted) : *plans_.current();
    kept.plan->start(inputs_, {});
    const FrameStatus status = kept.plan->finish();
    // It met a bad index that rounding had hidden, and must end as in FP32.
    frameNeedsFp32_ |= status != STATUS_DONE && isExact;
    Fp16Sampler::Outputs outputs = copiedOutputs(kept);
    for (Fp16Sampler::Output& each : outputs)
        if (status != STATUS_DONE)
            std::fill(each.values.begin(), each.values.end(), std::nanf(""));
    return outputs;
}

void Engine::findOrBindPlan(const Variant& wanted, bool mayTune) {
    const std::string key = request_.key + wanted.key();
    if (plans_.find(key))
        return;
    const auto bind = [&] {
        binder_.bindInto(
            plans_, key, [&] { return wanted.graphOf(request_); }, wanted, mayTune);
    };
    try {
        bind();
    } catch (const DeviceError& error) {
        if (!error.lacksMemory() || !samplingPlans_)
            throw;
        samplingPlans_.reset();
        bind();
    }
}

std::vector<ForeseenStep> Engine::foresee(const Request& request) {
    return binder_.foresee(variant().graphOf(request), variant());
}

// Only this request moves to the CPU. The next size, or the next Net, tries the device again.
void Engine::rerunOnHost(const DeviceError& error) {
    plans_.clear();
    samplingPlans_.reset();
    const std::string failure = target_.device.identity().name + " failed: " + error.what();
    if (options_.strict)
        fail(failure + ". Without strict mode the network would run on the CPU");
    logWarningOnce(failure + "; the network runs on the CPU");
    plans_.keep(request_.key + variant().key(),
                {makeHostPlan(place(request_.makeGraph(Processor::Host))), failure + "; it runs on the CPU"});
    plan().start(inputs_, {});
}

Report Engine::report() const {
    Report report{target_.device.identity().name, target_.device.identity().driver, options_.precision};
    if (!whyInFp32_.empty() || frameNeedsFp32_) {
        report.precision = PRECISION_FP32;
        report.fallbackReasons.push_back(frameNeedsFp32_ ? wildFrameReason : whyInFp32_);
    } else if (!whyNotSampled_.empty()) {
        report.fallbackReasons.push_back(whyNotSampled_);
    }
    std::string moved;
    for (const std::string& tensor : variant().inFloats)
        moved += (moved.empty() ? "'" : ", '") + tensor + "'";
    if (!moved.empty())
        report.fallbackReasons.push_back("FP16 was too inexact on a sampled frame, so these are stored in FP32: " +
                                         moved);
    if (!plans_.current())
        return report;
    plan().describe(report);
    if (!plans_.current()->fallbackReason.empty()) {
        report.precision = PRECISION_FP32;
        report.fallbackReasons.push_back(plans_.current()->fallbackReason);
    }
    return report;
}

Report Engine::profile(int runs) {
    if (!plans_.current())
        fail("there is nothing to profile yet. Call forward() first");
    settle();
    return withTimes(report(), plan(), runs, target_.traits);
}

} // namespace cv::ocl4dnn_ext
