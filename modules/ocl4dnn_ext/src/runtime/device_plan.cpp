// A frame is the uploads, a flat list of launches whose arguments were set once, and one read.
#include "device/stopwatch.hpp"
#include "exchange.hpp"
#include "graph/reference.hpp"

#include <opencv2/core/utility.hpp>

#include <cstring>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

const char* nameOf(Origin origin) {
    constexpr const char* names[] = {"user tuning", "shipped tuning", "architecture tuning", "cost model", "bundle"};
    return names[static_cast<int>(origin)];
}

MemoryPlan memoryFor(const Schedule& schedule, const std::vector<Choice>& choices, const DeviceTraits& traits) {
    std::vector<size_t> scratchBytes(choices.size());
    for (size_t job = 0; job < choices.size(); ++job)
        if (choices[job].candidate)
            scratchBytes[job] = choices[job].candidate->configuration.recipe(schedule.jobs[job], traits).scratchBytes;
    // A barred kernel's replacement may need more scratch than was allowed for.
    MemoryPlan memory = planMemory(schedule, scratchBytes);
    requireIndexable(memory.arenaBytes);
    return memory;
}

std::vector<ByteRange> rangesOf(const std::vector<Operand>& operands, const MemoryPlan& memory) {
    std::vector<ByteRange> ranges;
    for (const Operand& operand : operands)
        ranges.push_back({memory.storageStarts[operand.storage], operand.spanBytes()});
    return ranges;
}

struct Step {
    std::vector<Kernel> kernels;
    std::optional<Job> onHost;
    StepReport report;
    double arithmetic = 0;
};

class DevicePlan : public Plan {
public:
    DevicePlan(Schedule schedule, const std::vector<Choice>& choices, Target& target)
        : target_(target), queue_(target.device), memory_(memoryFor(schedule, choices, target.traits)),
          exchange_(makeExchange(target, queue_, memory_, rangesOf(schedule.inputs, memory_))),
          outputs_(std::move(schedule.outputs)) {
        for (size_t job = 0; job < choices.size(); ++job) {
            schedule.jobs[job].locate(memory_.storageStarts);
            schedule.jobs[job].scratchOffset = static_cast<int>(memory_.scratchStarts[job] / sizeof(float));
            addStep(std::move(schedule.jobs[job]), choices[job], target);
        }
        queue_.fill(arena_, 0, memory_.resultBytes, 0);
        for (size_t storage = 0; storage < schedule.storages.size(); ++storage)
            if (const std::vector<float>& values = schedule.storages[storage].constant; !values.empty())
                queue_.write(arena_, memory_.storageStarts[storage], values.size() * sizeof(float), values.data());
        abandon();
    }

    DevicePlan(const DevicePlan&) = delete;
    DevicePlan& operator=(const DevicePlan&) = delete;
    ~DevicePlan() override { queue_.drain(); }

    void start(const std::vector<Feed>& inputs) override {
        onDevice(inputs, [&] { launchSteps(); });
        exchange_->takeBack();
        queue_.flush();
    }

    bool finish() override {
        queue_.finish();
        std::uint32_t status = 0;
        std::memcpy(&status, exchange_->results().get(), sizeof status);
        if (status != 0) {
            onDevice({}, [&] { queue_.fill(arena_, 0, sizeof status, 0); });
            abandon();
        }
        return !std::exchange(overflowedOnHost_, false) && status == 0;
    }

    std::shared_ptr<float> output(size_t index) const override {
        const std::shared_ptr<unsigned char> results = exchange_->results();
        return {results, reinterpret_cast<float*>(results.get() + memory_.storageStarts[outputs_[index].storage])};
    }

    void releaseOutputs() override { exchange_->releaseResults(); }
    std::shared_ptr<float> inputMemory(size_t index) const override { return exchange_->inputMemory(index); }

    void repeat() override {
        onDevice({}, [&] { launchSteps(); });
        abandon();
    }

    void describe(Report& report) const override {
        for (const Step& step : steps_) {
            report.steps.push_back(step.report);
            report.launches += step.report.launches;
        }
        report.weightBytes = weightBytes_;
        report.workingBytes = arena_.bytes;
    }

    std::vector<double> timeSteps() override {
        std::vector<double> microseconds;
        onDevice({}, [&] {
            queue_.finish();
            microseconds = timeEachStep();
        });
        abandon();
        return microseconds;
    }

    double arithmeticOfStep(size_t step) const override { return steps_[step].arithmetic; }

private:
    // A layer on the CPU may throw, and the host must get the arena back all the same.
    template <typename Work>
    void onDevice(const std::vector<Feed>& inputs, const Work& work) {
        try {
            exchange_->handOver(inputs);
            work();
        } catch (...) {
            abandon();
            throw;
        }
    }

    void abandon() {
        exchange_->abandon();
        queue_.finish();
    }

    void launchSteps() {
        for (const Step& step : steps_) {
            for (const Kernel& kernel : step.kernels)
                queue_.launch(kernel);
            if (step.onHost)
                runOnCpu(*step.onHost, queue_);
        }
    }

    std::vector<double> timeEachStep() {
        Stopwatch stopwatch(target_.device, target_.programs);
        stopwatch.delayFor(2 * steps_.size());
        std::vector<double> microseconds;
        for (const Step& step : steps_) {
            for (const Kernel& kernel : step.kernels)
                stopwatch.queue().launchTimed(kernel);
            microseconds.push_back(step.onHost ? runOnCpu(*step.onHost, stopwatch.queue()) : 0);
        }
        const std::vector<Interval> intervals = stopwatch.queue().takeIntervals();
        auto interval = intervals.begin();
        for (size_t index = 0; index < steps_.size(); ++index)
            for (size_t launch = 0; launch < steps_[index].kernels.size(); ++launch, ++interval)
                microseconds[index] += interval->end - interval->start;
        return microseconds;
    }

    void addStep(Job job, const Choice& choice, Target& target) {
        Step& step = steps_.emplace_back();
        step.report = {job.layers, "cpu", "", choice.fallbackReasons};
        if (!choice.candidate) {
            step.onHost = std::move(job);
            if (!mirror_)
                mirror_.emplace(memory_.arenaBytes);
            return;
        }
        const Recipe recipe = choice.candidate->configuration.recipe(job, target.traits);
        step.kernels = target.bind(recipe, arena_);
        step.report.kernel = choice.candidate->configuration.text();
        step.report.origin = nameOf(choice.candidate->origin);
        for (const Kernel& kernel : step.kernels)
            step.report.launches += kernel.repeats;
        step.arithmetic = arithmeticOf(job);
        weightBytes_ += recipe.dataBytes();
    }

    // Returns the microseconds that it spent computing.
    double runOnCpu(const Job& job, Queue& queue) {
        // An output with gaps is read too, since they hold other tensors and are written back with it.
        job.forEachOperand([&](const Operand& operand, bool isOutput) {
            if (!isOutput || !operand.isDense())
                queue.read(arena_, operand.firstByte(), operand.spanBytes(), mirror_->bytes() + operand.firstByte());
        });
        queue.finish();
        TickMeter meter;
        meter.start();
        for (const Task& task : job.tasks)
            overflowedOnHost_ |= !runOnHost(task, *mirror_);
        meter.stop();
        job.forEachOperand([&](const Operand& operand, bool isOutput) {
            if (isOutput)
                queue.write(arena_, operand.firstByte(), operand.spanBytes(), mirror_->bytes() + operand.firstByte());
        });
        return meter.getTimeMicro();
    }

    Target& target_;
    Queue queue_;
    MemoryPlan memory_;
    std::unique_ptr<Exchange> exchange_;
    const Buffer& arena_ = exchange_->arena();
    std::vector<Operand> outputs_;
    std::vector<Step> steps_;
    size_t weightBytes_ = 0;
    std::optional<HostArena> mirror_; // for steps on the CPU
    bool overflowedOnHost_ = false;
};

} // namespace

std::unique_ptr<Plan> makeDevicePlan(Schedule schedule, const std::vector<Choice>& choices, Target& target) {
    return std::make_unique<DevicePlan>(std::move(schedule), choices, target);
}

} // namespace cv::ocl4dnn_ext
