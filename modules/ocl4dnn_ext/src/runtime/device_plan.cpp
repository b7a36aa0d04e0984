// A frame is the uploads, a flat list of launches whose arguments were set once, and the way out for its results.
#include "common/error.hpp"
#include "compiler/memory_plan.hpp"
#include "device/stopwatch.hpp"
#include "launch_list.hpp"
#include "workspace.hpp"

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
        if (const Configuration* configuration = choices[job].first())
            scratchBytes[job] = configuration->outline(schedule.jobs[job], traits).scratchBytes;
    // A barred kernel's replacement may need more scratch than was allowed for.
    MemoryPlan memory = planMemory(schedule, scratchBytes);
    requireIndexable(memory.arenaBytes);
    return memory;
}

Bytes constantsOf(const Schedule& schedule, const MemoryPlan& memory) {
    Bytes constants(memory.constantBytes);
    for (size_t storage = 0; storage < schedule.storages.size(); ++storage)
        if (const Floats values = schedule.storages[storage].constant.values(); !values.empty())
            std::memcpy(&constants[memory.storageStarts[storage] - memory.resultBytes], values.data(),
                        values.size() * sizeof(float));
    return constants;
}

struct Step {
    size_t firstLaunch = 0;
    size_t endLaunch = 0;
    std::optional<Job> onHost;
    StepReport report;
    double arithmetic = 0;
};

class DevicePlan : public Plan {
public:
    DevicePlan(Schedule schedule, const std::vector<Choice>& choices, Target& target, Workspace& workspace)
        : target_(target), workspace_(workspace) {
        const MemoryPlan memory = memoryFor(schedule, choices, target.traits);
        layout_ = {memory.arenaBytes, memory.resultBytes};
        for (const Operand& input : schedule.inputs)
            layout_.inputs.push_back({memory.storageStarts[input.storage], input.spanBytes()});
        for (const Operand& output : schedule.outputs)
            outputStarts_.push_back(memory.storageStarts[output.storage]);
        constants_ = constantsOf(schedule, memory);

        workspace.arrange(layout_);
        generation_ = workspace.generation();
        for (size_t job = 0; job < choices.size(); ++job) {
            schedule.jobs[job].locate(memory.storageStarts);
            schedule.jobs[job].scratchOffset = static_cast<int>(memory.scratchStarts[job] / sizeof(float));
            addStep(std::move(schedule.jobs[job]), choices[job]);
        }
    }

    DevicePlan(const DevicePlan&) = delete;
    DevicePlan& operator=(const DevicePlan&) = delete;

    ~DevicePlan() override {
        queue_.drain();
        if (workspace_.occupant == this)
            workspace_.occupant = nullptr;
    }

    void sendAhead(size_t index, const float* values, size_t firstByte, size_t endByte) override {
        if (workspace_.occupant == this)
            exchange().sendAhead(index, values, firstByte, endByte);
    }

    void start(const std::vector<Feed>& inputs, const Delivery& delivery) override {
        if (workspace_.occupant != this)
            moveIn();
        delivery_ = delivery;
        launchAndDeliver(
            inputs, [&] { return runsOnDeviceAlone_ ? launches_.launchFrame(arena(), wantedBytes()) : launchSteps(); });
    }

    FrameStatus finish() override {
        float status = awaitStatus();
        // Any status may hide a stall, and only separate launches can tell.
        if (status != 0 && launches_.hasChains()) {
            launchAndDeliver({}, [&] { launchSteps(); });
            if (status = awaitStatus(); status == 0)
                launches_.dropChains("a chain's work-groups waited too long for each other");
        }
        delivery_ = {};
        if (std::exchange(overflowedOnHost_, false))
            return STATUS_OVERFLOW;
        return status == 0                                      ? STATUS_DONE
               : status == static_cast<float>(STATUS_BAD_INDEX) ? STATUS_BAD_INDEX
                                                                : STATUS_OVERFLOW;
    }

    std::shared_ptr<float> output(size_t index) const override {
        const std::shared_ptr<unsigned char> results = exchange().results();
        return {results, reinterpret_cast<float*>(results.get() + outputStarts_[index])};
    }

    std::shared_ptr<float> inputMemory(size_t index) const override { return exchange().inputMemory(index); }

    void describe(Report& report) const override {
        for (const Step& step : steps_) {
            report.steps.push_back(step.report);
            report.launches += step.report.launches;
        }
        report.launches -= launches_.savedLaunches();
        if (!launches_.whyUnchained().empty())
            report.fallbackReasons.push_back(launches_.whyUnchained());
        report.weightBytes = weightBytes_ + launches_.pooledBytes();
        report.workingBytes = layout_.bytes;
    }

    void settle() override {
        if (workspace_.occupant == this)
            exchange().settle();
        if (workspace_.occupant == this && runsOnDeviceAlone_ && target_.traits.fence != DeviceFence::None) {
            // A trial leaves the outputs unfinished, and the program may hold them.
            launchAndDeliver({}, [&] {
                launches_.settle(arena(), wantedBytes());
                launchSteps();
            });
            awaitStatus();
        }
    }

    std::vector<double> timeSteps() override {
        requireLastFrame();
        std::vector<double> microseconds;
        onDevice({}, [&] {
            queue_.finish();
            microseconds = timeEachStep();
        });
        abandon();
        return microseconds;
    }

    double arithmeticOfStep(size_t step) const override { return steps_[step].arithmetic; }
    size_t arenaBytes() const override { return layout_.bytes; }
    size_t ownBytes() const override { return constants_.size() + hostBytes_; }

private:
    Exchange& exchange() const { return workspace_.exchange(); }
    const Buffer& arena() const { return exchange().arena(); }

    void moveIn() {
        workspace_.arrange(layout_);
        if (generation_ != workspace_.generation())
            launches_.moveTo(arena());
        generation_ = workspace_.generation();
        if (!constants_.empty())
            queue_.write(arena(), layout_.resultBytes, constants_.size(), constants_.data());
        exchange().prepare();
        workspace_.occupant = this;
    }

    void requireLastFrame() const {
        if (workspace_.occupant != this)
            fail("the last forward() failed, so there is no frame to repeat");
    }

    // A layer on the CPU may throw, and the host must get the arena back all the same.
    template <typename Work>
    void onDevice(const std::vector<Feed>& inputs, const Work& work) {
        try {
            exchange().handOver(inputs);
            work();
        } catch (...) {
            // The frame may have overflowed before it failed. Moving in again clears the status word.
            overflowedOnHost_ = false;
            workspace_.occupant = nullptr;
            abandon();
            throw;
        }
    }

    template <typename Launches>
    void launchAndDeliver(const std::vector<Feed>& inputs, const Launches& launch) {
        onDevice(inputs, [&] {
            launch();
            for (const auto& [output, destination] : delivery_.onDevice)
                queue_.copy({arena(), outputStarts_[output], destination.bytes}, destination.buffer,
                            destination.offset);
        });
        exchange().takeBack(wantedBytes());
        queue_.flush();
    }

    // How many bytes of this frame's results the host needs.
    size_t wantedBytes() const {
        const size_t few = delivery_.firstOnHost;
        return delivery_.reachesHost ? layout_.resultBytes : few > 0 ? outputStarts_.at(few) : sizeof(float);
    }

    // Leaves the arena ready for another frame.
    float awaitStatus() {
        // A chain may have mailed its results ahead of these copies.
        if (!delivery_.onDevice.empty())
            queue_.finish();
        exchange().awaitResults();
        float status = 0;
        std::memcpy(&status, exchange().results().get(), sizeof status);
        if (status != 0) {
            onDevice({}, [&] {
                queue_.fill(arena(), 0, sizeof status, 0);
                launches_.resetChains();
            });
            abandon();
        }
        return status;
    }

    void abandon() {
        exchange().abandon();
        queue_.finish();
    }

    void launchSteps() {
        for (const Step& step : steps_) {
            launches_.launchSeparately(step.firstLaunch, step.endLaunch);
            if (step.onHost)
                runOnCpu(*step.onHost, queue_);
        }
    }

    std::vector<double> timeEachStep() {
        Stopwatch stopwatch(target_.device, target_.programs, target_.traits);
        stopwatch.delayFor(2 * steps_.size());
        std::vector<double> microseconds;
        for (const Step& step : steps_) {
            for (size_t launch = step.firstLaunch; launch < step.endLaunch; ++launch)
                stopwatch.launchTimed(launches_[launch]);
            microseconds.push_back(step.onHost ? runOnCpu(*step.onHost, stopwatch.queue()) : 0);
        }
        const std::vector<Interval> intervals = stopwatch.takeIntervals();
        auto interval = intervals.begin();
        for (size_t index = 0; index < steps_.size(); ++index)
            for (size_t launch = steps_[index].firstLaunch; launch < steps_[index].endLaunch; ++launch, ++interval)
                microseconds[index] += interval->end - interval->start;
        return microseconds;
    }

    void addStep(Job job, const Choice& choice) {
        Step& step = steps_.emplace_back();
        step.report = {job.layers, "cpu", "", choice.fallbackReasons};
        const Configuration* configuration = choice.first();
        if (!configuration) {
            // Its layer may keep buffers of about its tensors' size.
            hostBytes_ += static_cast<size_t>(bytesMovedBy(job));
            if (const auto* layer = job.as<HostLayer>())
                hostBytes_ += layer->weightBytes;
            step.onHost = std::move(job);
            runsOnDeviceAlone_ = false;
            return;
        }
        const Recipe recipe = configuration->recipe(job, target_.traits);
        std::vector<ByteRange> written;
        for (const Task& task : job.tasks)
            for (const Operand& output : task.outputs)
                written.push_back({output.firstByte(), output.spanBytes()});
        step.firstLaunch = launches_.size();
        launches_.add(recipe, arena(), written, job.scratchOffset * sizeof(float));
        step.endLaunch = launches_.size();
        step.report.kernel = configuration->text();
        step.report.origin = nameOf(configuration->origin);
        for (const Launch& launch : recipe.launches)
            step.report.launches += launch.repeats * launch.parts;
        step.arithmetic = arithmeticOf(job);
        weightBytes_ += recipe.dataBytes();
        for (const DeviceData* data : recipe.data())
            if (data->holdsWeights)
                weightKeys_.insert(data->key);
    }

    // Returns the microseconds that it spent computing.
    double runOnCpu(const Job& job, Queue& queue) {
        HostArena& mirror = workspace_.mirror();
        // An output with gaps is read too, since they hold other tensors and are written back with it.
        job.forEachOperand([&](const Operand& operand, bool isOutput) {
            if (!isOutput || !operand.isDense())
                queue.read(arena(), operand.firstByte(), operand.spanBytes(), mirror.bytes() + operand.firstByte());
        });
        queue.finish();
        TickMeter meter;
        meter.start();
        for (const Task& task : job.tasks)
            overflowedOnHost_ |= !task.definition().runOnHost(task, mirror);
        meter.stop();
        job.forEachOperand([&](const Operand& operand, bool isOutput) {
            if (isOutput)
                queue.write(arena(), operand.firstByte(), operand.spanBytes(), mirror.bytes() + operand.firstByte());
        });
        return meter.getTimeMicro();
    }

    Target& target_;
    Workspace& workspace_;
    Queue& queue_ = workspace_.queue();
    ArenaLayout layout_;
    std::vector<size_t> outputStarts_;
    Bytes constants_;
    std::vector<Step> steps_;
    LaunchList launches_{target_, queue_, workspace_.mailbox()};
    bool runsOnDeviceAlone_ = true;
    Delivery delivery_;  // of the frame that is running
    int generation_ = 0; // of the arena that the kernels point to
    size_t weightBytes_ = 0;
    size_t hostBytes_ = 0;
    bool overflowedOnHost_ = false;
};

} // namespace

std::unique_ptr<Plan> makeDevicePlan(Schedule schedule, const std::vector<Choice>& choices, Target& target,
                                     Workspace& workspace) {
    return std::make_unique<DevicePlan>(std::move(schedule), choices, target, workspace);
}

} // namespace cv::ocl4dnn_ext
