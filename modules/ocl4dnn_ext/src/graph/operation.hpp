// An operation is a plain struct of attributes, with a Definition that answers all that the passes, the compiler and
// the self-check ask about it. Shapes are physical: an image is [batch][y][x][channel].
#pragma once

#include "shape.hpp"

#include <any>
#include <functional>
#include <random>

namespace cv::ocl4dnn_ext {

class HostArena;
struct Graph;
struct Job;
struct Node;
struct Operand;
struct Task;

// Gives the element at some coordinates of one of a task's outputs.
using ElementFunction = std::function<float(size_t output, const Shape& coordinates)>;

// What a tensor is to a node.
enum class Use : std::uint8_t { FirstInput, OtherInput, SideInput, Output };

// How the self-check judges an operation's results.
struct CheckRules {
    // The size of its sums on inputs of size one. An activation may hide it, but it sets the rounding error.
    float sumMagnitude = 0;
    // If set, errors count against this rather than against the size of typical results.
    std::optional<float> fixedMagnitude;
    int fewestSamples = 0;
    // The reference reads the kernel's own outputs, and follows an element along the whole first axis at once.
    bool followsOutputs = false;
    // It only moves, counts or compares, so no error is allowed.
    bool isExact = false;
    // A factor for its first input at which it takes branches, or meets ranges, that values within one do not reach.
    std::optional<float> wideScale;
    // An index in its second input that is out of range must set the frame's status.
    bool reportsBadIndices = false;

    static CheckRules exact() { return {0, std::nullopt, 0, false, true}; }

    CheckRules widenedBy(std::optional<float> scale) const {
        CheckRules rules = *this;
        rules.wideScale = scale;
        return rules;
    }

    CheckRules withIndices(bool areChecked) const {
        CheckRules rules = *this;
        rules.reportsBadIndices = areChecked;
        return rules;
    }
};

// How the rounding of halves shows in an operation's results.
struct RoundingRules {
    // It squares, exponentiates or divides its inputs, which must then stay FP32.
    bool magnifies = false;
    // Its results are sums or extremes of many elements, and stay FP32.
    bool givesStatistics = false;
    // Its results jump at a tie or a cut-off.
    bool decides = false;
    // It only moves elements, to places that its inputs may choose.
    bool picks = false;
    // Though it magnifies, finite inputs give finite results.
    bool staysFinite = false;

    static RoundingRules ofDecision() { return {false, false, true}; }
    static RoundingRules ofPicking() { return {false, false, false, true}; }
    static RoundingRules ofNormalizing(bool isSafe) { return {true, false, false, false, isSafe}; }
};

class Definition {
public:
    // The attributes that bear on its speed, in words. Tuning is stored under this, so it must never change.
    virtual std::string describe(const Task& task) const = 0;
    // What it means, computed plainly on the host, ahead of the epilogue. The located `task`, and `arena` with its
    // inputs, must outlive the result.
    virtual ElementFunction reference(const Task& task, const HostArena& arena) const = 0;
    // Writes all outputs. Returns false if a finite value was too large for a half.
    virtual bool runOnHost(const Task& task, HostArena& arena) const;
    // Floating-point operations for one output element, counting a multiply-add as two.
    virtual double arithmeticOf(const Task& /*task*/) const { return 1; }

    // Whether its kernels can apply an epilogue, and read a side input of this shape for it.
    virtual bool takesEpilogue() const { return false; }
    virtual bool takesSideInput(const Shape& /*side*/, const Shape& /*output*/) const { return true; }
    // Whether its kernels can work on a tensor where it lies. Otherwise they get a dense copy.
    virtual bool accepts(const Operand& view, Use use) const;
    // Whether its inputs, and its results ahead of any epilogue, must not be halves.
    virtual bool needsFullPrecision() const { return false; }
    virtual RoundingRules roundingRules(const Node& /*node*/) const { return {}; }
    // Removes the cut-offs from an operation that decides. Returns false if it means nothing without them.
    virtual bool dropCutOffs(Node& /*node*/) const { return false; }
    // Whether it gains more from halves in its first input than a launch that converts it costs.
    virtual bool isWorthHalves(const Graph& /*graph*/, const Node& /*node*/) const { return false; }
    // Whether a task that the passes marked as independent of the job's can run in the same launch.
    virtual bool canJoin(const Job& /*job*/, const Task& /*task*/) const { return false; }
    // One task that also computes the consumer's first input. Both tasks' definitions are asked, and the compiler takes
    // it where it is quicker.
    virtual std::optional<Task> fused(const Task& producer, const Task& consumer) const;

    // The same work on at most that many images and rows, for a quicker self-check.
    virtual Task cropped(const Task& task, int images, int rows) const;
    // The work of one image on two, so that a program's first check also serves later batches.
    virtual std::optional<Task> onTwoImages(const Task& task) const;
    virtual CheckRules checkRules(const Task& /*task*/) const { return {}; }
    // Replaces weights for which no result would be right.
    virtual void tameWeights(Task& /*task*/) const {}
    // The inputs hold uniform noise. Changes them so that the result is well defined, and every branch is taken.
    virtual void adjustSeeds(const Task& /*task*/, HostArena& /*arena*/, std::minstd_rand& /*random*/) const {}

protected:
    // Not virtual, so that definitions are never destroyed: a program may use a Net while it exits.
    ~Definition() = default;
};

// Holds the attributes of any operation. Their struct names its Definition with a static definition().
class Operation {
public:
    template <typename Kind, typename = decltype(Kind::definition())>
    Operation(Kind attributes) : attributes_(std::move(attributes)), definition_(&Kind::definition()) {}

    template <typename Kind>
    Kind* as() {
        return definition_ == &Kind::definition() ? std::any_cast<Kind>(&attributes_) : nullptr;
    }
    template <typename Kind>
    const Kind* as() const {
        return definition_ == &Kind::definition() ? std::any_cast<Kind>(&attributes_) : nullptr;
    }
    const Definition& definition() const { return *definition_; }

private:
    std::any attributes_;
    const Definition* definition_;
};

} // namespace cv::ocl4dnn_ext
