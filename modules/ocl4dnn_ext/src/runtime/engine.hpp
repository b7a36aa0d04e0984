// Runs one network's frames, and recovers when FP16 is not enough or the device fails.
#pragma once

#include "binder.hpp"
#include "fp16_sampler.hpp"
#include "options.hpp"
#include "plan_cache.hpp"
#include "sampling_plans.hpp"

namespace cv::ocl4dnn_ext {

class Engine {
public:
    // Throws a cv::Exception if there is no such device, or if the bundle is unusable.
    explicit Engine(Options options);
    // On `device`, whichever the options name.
    Engine(Options options, Device& device);

    const Options& options() const { return options_; }
    Target& target() { return target_; }
    void observeChoices(Binder::ChoiceObserver observer) { binder_.observeChoices(observer_ = std::move(observer)); }

    // As the last frame's Plan's. A failure is left for the frame to meet.
    void sendAhead(size_t index, const float* values, size_t firstByte, size_t endByte);
    // What the inputs read must stay as it is until finish() returns.
    void start(const Request& request, std::vector<Feed> inputs, Delivery delivery = {});
    // Whether the request is the last frame's, which ran on the device, and nothing would notice if a frame of it were
    // run twice.
    bool mayRepeat(const Request& request) const {
        return plans_.current() && hasDelivered() && !plans_.current()->mayKeepState && request.key == request_.key;
    }
    // May be called again.
    void finish();
    // False if the frame ran on the host, which then has its outputs.
    bool hasDelivered() const { return plans_.current()->fallbackReason.empty(); }
    // As a Plan's.
    std::shared_ptr<float> output(size_t index) const { return plan().output(index); }
    std::shared_ptr<float> inputMemory(size_t index) const { return plan().inputMemory(index); }
    // Leaves outputs that are still held to their holders, so that no later frame overwrites them.
    void releaseOutputs() { plans_.releaseOutputs(); }

    // For when the weights have changed.
    void forgetPlans();
    // For when the frames so far say nothing of those to come.
    void restartSampling() { sampler_.restart(); }

    // As a Binder's.
    std::vector<ForeseenStep> foresee(const Request& request);

    // As the last frame's Plan's.
    void settle();

    Report report() const;
    Report profile(int runs);

private:
    Plan& plan() const { return *plans_.current()->plan; }
    bool storesHalves() const;
    Variant variant() const;
    void startFrame();
    void finishFrame();
    bool watchesOutputs() const;
    bool outputsAreFinite() const;
    void sample();
    Fp16Sampler::Outputs runVariant(const Variant& wanted);
    bool samples() const { return storesHalves() && options_.fp16Sampling; }
    // A bundle has the kernels for whole frames alone.
    bool isBundling() const { return target_.bundle || observer_; }
    SamplingPlans& samplingPlans();
    void findOrBindPlan(const Variant& wanted, bool mayTune);
    void rerunOnHost(const DeviceError& error);

    Options options_;
    Target target_;
    // A new input size needs new pinned memory for its blobs, which takes a driver long to allocate.
    std::shared_ptr<PinnedPool> pinnedPool_ = target_.device.pinnedPool();
    Binder binder_{options_, target_};
    Binder::ChoiceObserver observer_;
    PlanCache plans_{target_};
    std::optional<SamplingPlans> samplingPlans_;
    Fp16Sampler sampler_{cacheFolderFor(options_)};
    std::string whyNotSampled_;
    std::string whyInFp32_; // empty while the Net keeps the precision that was asked for

    Request request_;
    std::vector<Feed> inputs_;
    Delivery delivery_;
    bool isRunning_ = false;
    bool frameNeedsFp32_ = false;
};

} // namespace cv::ocl4dnn_ext
