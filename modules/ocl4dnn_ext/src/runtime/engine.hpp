// Runs one network's frames, and recovers when FP16 overflows or the device fails.
#pragma once

#include "binder.hpp"
#include "plan_cache.hpp"

namespace cv::ocl4dnn_ext {

class Engine {
public:
    // Throws a cv::Exception if there is no such device, or if the bundle is unusable.
    explicit Engine(Options options);
    // On `device`, whichever the options name.
    Engine(Options options, Device& device);

    Target& target() { return target_; }
    void observeChoices(Binder::ChoiceObserver observer) { binder_.observeChoices(std::move(observer)); }

    // What the inputs read must stay as it is until finish() returns.
    void start(const Request& request, std::vector<Feed> inputs);
    // May be called again.
    void finish();
    // As a Plan's.
    std::shared_ptr<float> output(size_t index) const { return plan().output(index); }
    std::shared_ptr<float> inputMemory(size_t index) const { return plan().inputMemory(index); }
    void repeatOnDevice() { plan().repeat(); }
    // Leaves outputs that are still held to their holders, so that no later frame overwrites them.
    void releaseOutputs() { plans_.releaseOutputs(); }

    // For when the weights have changed.
    void forgetPlans() { plans_.clear(); }

    // As a Binder's.
    std::vector<ForeseenStep> foresee(const Request& request);

    Report report() const;
    Report profile(int runs);

private:
    Plan& plan() const { return *plans_.current()->plan; }
    ElementType storage() const;
    void startFrame();
    void findOrBindPlan();
    void rerunOnHost(const DeviceError& error);

    Options options_;
    Target target_;
    // A new input size needs new pinned memory for its blobs, which takes a driver long to allocate.
    std::shared_ptr<PinnedPool> pinnedPool_ = target_.device.pinnedPool();
    Binder binder_{options_, target_};
    PlanCache plans_{target_};
    bool hasOverflowed_ = false;

    Request request_;
    std::vector<Feed> inputs_;
    bool isRunning_ = false;
    bool frameNeedsFp32_ = false;
};

} // namespace cv::ocl4dnn_ext
