#pragma once

#include "compiler/placement.hpp"
#include "compiler/selection.hpp"
#include "device/queue.hpp"
#include "device/status.h"

#include <opencv2/ocl4dnn_ext.hpp>

namespace cv::ocl4dnn_ext {

class Workspace;

// One input: its values, or else two ways to make them where the plan keeps it.
struct Feed {
    const float* values = nullptr;
    size_t count = 0;
    std::function<void(Queue& queue, const Buffer& arena, size_t offset)> toDevice;
    std::function<void(float* input)> toHost;
    bool wasSentAhead = false; // if sendAhead() saw all of these values, they have not changed since
};

// Where a frame's outputs go.
struct Delivery {
    std::vector<std::pair<size_t, BufferPart>> onDevice; // by the output's index
    bool reachesHost = true;
    size_t firstOnHost = 0; // so many outputs reach it even if the others do not
};

// A network bound to one set of input shapes and outputs. Tensors going in and out are dense FP32.
class Plan {
public:
    virtual ~Plan() = default;

    // May upload these bytes of an input for the next start(). They come in order.
    virtual void sendAhead(size_t /*index*/, const float* /*values*/, size_t /*firstByte*/, size_t /*endByte*/) {}
    // What the inputs read must stay as it is until finish() returns. A plan on the host delivers only there.
    virtual void start(const std::vector<Feed>& inputs, const Delivery& delivery) = 0;
    // Unless it is done, the outputs are wrong, in this frame alone.
    virtual FrameStatus finish() = 0;
    // Holds this frame from finish() to the next start(). If it has an owner, it keeps its memory alive.
    virtual std::shared_ptr<float> output(size_t index) const = 0;

    // Where the next frame's input may be put, after finish(), so that start() has nothing to copy. May be null.
    virtual std::shared_ptr<float> inputMemory(size_t /*index*/) const { return nullptr; }

    // After finish(): takes the form that it would reach over many frames, however long that takes.
    virtual void settle() {}

    // Fills in the steps, the launches and the memory.
    virtual void describe(Report& report) const = 0;
    // Repeats the last frame, and gives the time of each step.
    virtual std::vector<double> timeSteps() = 0;
    virtual double arithmeticOfStep(size_t step) const = 0;

    // What it needs of the workspace, and what it holds beside that and the weights.
    virtual size_t arenaBytes() const { return 0; }
    virtual size_t ownBytes() const = 0;
    // Of the packed weights that it keeps on the device.
    const std::set<std::string>& weightKeys() const { return weightKeys_; }

protected:
    std::set<std::string> weightKeys_;
};

// `choices` has one element for each job, and `workspace` must outlive the plan.
// The plan and its methods throw a DeviceError if the device fails.
std::unique_ptr<Plan> makeDevicePlan(Schedule schedule, const std::vector<Choice>& choices, Target& target,
                                     Workspace& workspace);

// Uses no device at all.
std::unique_ptr<Plan> makeHostPlan(Schedule schedule);

} // namespace cv::ocl4dnn_ext
