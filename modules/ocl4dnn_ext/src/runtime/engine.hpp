// Runs one network's frames: keeps its recent plans, and recovers when FP16 overflows or the device fails.
#pragma once

#include "common/recently_used.hpp"
#include "plan.hpp"

#include <list>

namespace cv::ocl4dnn_ext {

enum class Processor { Device, Host };

// What a frame computes.
struct Request {
    std::string key; // equal keys mean equal graphs
    // For the host, every layer of the graph is OpenCV's own.
    std::function<Graph(Processor)> makeGraph;
};

struct ForeseenStep {
    std::vector<std::string> layers;
    std::string kernel; // as in a report
    std::vector<ProgramSource> programs;
};

class Engine {
public:
    // Throws a cv::Exception if there is no such device, or if the bundle is unusable.
    explicit Engine(Options options);
    // On `device`, whichever the options name.
    Engine(Options options, Device& device);

    Target& target() { return target_; }
    // Hears every job of each plan that is compiled from now on.
    using ChoiceObserver = std::function<void(const Job&, const Choice&)>;
    void observeChoices(ChoiceObserver observer) { observer_ = std::move(observer); }

    // What the inputs read must stay as it is until finish() returns.
    void start(const Request& request, std::vector<Feed> inputs);
    // May be called again.
    void finish();
    // As a Plan's.
    std::shared_ptr<float> output(size_t index) const { return plans_.front().plan->output(index); }
    std::shared_ptr<float> inputMemory(size_t index) const { return plans_.front().plan->inputMemory(index); }
    void repeatOnDevice() { plans_.front().plan->repeat(); }
    void releaseOutputs();

    // For when the weights have changed.
    void forgetPlans() { plans_.clear(); }

    // The steps that start() would compile if no kernel failed its self-check. Builds and runs nothing.
    std::vector<ForeseenStep> foresee(const Request& request);

    Report report() const;
    Report profile(int runs);

private:
    struct KeptPlan {
        std::string key;
        std::unique_ptr<Plan> plan;
        std::string fallbackReason;
    };

    bool storesHalves() const;
    void startFrame();
    void bringPlanToFront();
    Schedule scheduleFor(const Request& request) const;
    std::unique_ptr<Plan> compile();
    void tuneNewJobs(const Schedule& schedule);
    void rerunOnHost(const DeviceError& error);

    Options options_;
    Target target_;
    ChoiceObserver observer_;
    std::list<KeptPlan> plans_; // the latest first
    RecentlyUsed<> tunedJobs_{4096};
    bool hasOverflowed_ = false;

    Request request_;
    std::vector<Feed> inputs_;
    bool isRunning_ = false;
    bool frameNeedsFp32_ = false;
};

} // namespace cv::ocl4dnn_ext
