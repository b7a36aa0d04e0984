#include "test_bench.hpp"

#include "compiler/chain_probe.hpp"
#include "compiler/cost_model.hpp"
#include "compiler/limits.hpp"
#include "compiler/memory_plan.hpp"
#include "device/second_chance.hpp"
#include "device/status.h"
#include "seeded_inputs.hpp"

#include <algorithm>
#include <map>

namespace cv::ocl4dnn_ext {
namespace {

constexpr size_t guardBytes = 1024;

void rewriteWhole(Queue& queue, const Buffer& buffer) {
    std::vector<unsigned char> bytes(buffer.bytes);
    queue.read(buffer, 0, buffer.bytes, bytes.data());
    queue.write(buffer, 0, buffer.bytes, bytes.data());
    queue.finish();
}

// Moves operands to `start` and beyond, between guards and as aligned as before. Those that share a storage, as the
// parts of a concatenation do, share a region. Returns where the last region ends.
size_t placeOperands(const std::vector<Operand*>& operands, size_t start) {
    std::map<int, std::vector<Operand*>> byStorage;
    for (Operand* operand : operands)
        byStorage[operand->storage].push_back(operand);
    for (const auto& [storage, parts] : byStorage) {
        size_t first = SIZE_MAX;
        size_t end = 0;
        for (const Operand* part : parts) {
            first = std::min(first, part->firstByte() / arenaAlignment * arenaAlignment);
            end = std::max(end, part->firstByte() + part->spanBytes());
        }
        for (Operand* part : parts)
            part->offset = static_cast<int>((start + guardBytes + part->firstByte() - first) / part->elementBytes());
        start = roundUp(start + end - first + 2 * guardBytes, arenaAlignment);
    }
    return start;
}

} // namespace

TestBench::TestBench(Job job, Target& target, const Rigour& rigour)
    : job_(std::move(job)), target_(target), reach_(rigour.reach), scratchStart_(layOut()),
      host_(scratchStart_ + guardBytes), stopwatch_(target.device, target.programs, target.traits) {
    job_.scratchOffset = static_cast<int>(scratchStart_ / sizeof(float));
    for (Task& task : job_.tasks)
        task.definition().tameWeights(task);
    // The host's share of the work hides behind the driver's compiler.
    seeded_ = std::async([this, rigour] { seed(rigour); });
}

void TestBench::seed(Rigour rigour) {
    std::fill_n(reinterpret_cast<std::uint32_t*>(host_.bytes()), scratchStart_ / 4, poison);
    for (const Task& task : job_.tasks)
        seedInputs(task, host_, rigour.inputScale);
    if (reach_ == Reach::BadIndex) {
        host_.store(job_.task().inputs[1], job_.task().inputs[1].offset, 1e9F);
        return;
    }
    if (reach_ != Reach::Ordinary) {
        const float share = rigour.inputScale;
        rigour.inputScale = reach_ == Reach::Wide ? share * wideScaleOf(job_.task()) : 1e6F;
        for (const Task& task : job_.tasks)
            widenInputs(task, host_, rigour.inputScale, reach_ == Reach::Wide ? share * 100 : 1e6F);
    }
    // Tasks may share an input, so none is computed until all are seeded.
    for (const Task& task : job_.tasks)
        expectations_.emplace_back(task, host_, rigour);
}

float TestBench::wideScaleOf(const Task& task) const {
    const CheckRules rules = task.definition().checkRules(task);
    if (rules.wideScale)
        return *rules.wideScale;
    // A bias may make the results large, and one weight the sums' magnitude, but neither grows with the scale.
    float typical = Expectations(task, host_, {32}).typicalResult();
    if (rules.sumMagnitude > 0)
        typical = std::min(typical, rules.sumMagnitude);
    return std::clamp(200 / std::max(typical, 1e-6F), 1.0F, 1e4F);
}

// Returns where the outputs end.
size_t TestBench::layOut() {
    std::vector<Operand*> inputs;
    std::vector<Operand*> outputs;
    for (Task& task : job_.tasks) {
        for (Operand& input : task.inputs)
            inputs.push_back(&input);
        for (Operand& output : task.outputs)
            outputs.push_back(&output);
    }
    outputsStart_ = placeOperands(inputs, arenaAlignment);
    const size_t end = placeOperands(outputs, outputsStart_);
    requireIndexable(end);
    return end;
}

Verdict TestBench::check(const Configuration& configuration) {
    try {
        recipe_ = configuration.recipe(job_, target_.traits);
        std::string fault = withSecondChance([&] { return findFault(); });
        return {fault.empty(), std::move(fault)};
    } catch (const DeviceError& error) {
        if (error.lacksMemory())
            throw;
        return {false, error.what()};
    }
}

std::string TestBench::findFault() {
    const size_t scratchEnd = scratchStart_ + recipe_.scratchBytes;
    requireIndexable(scratchEnd);
    if (const std::string excess = whyTooLarge(recipe_, target_); !excess.empty())
        throw DeviceError(excess, true);
    kernels_.clear();
    if (arena_.bytes < scratchEnd + guardBytes) {
        arena_ = {};
        holdsInputs_ = false;
        arena_ = target_.device.allocate(scratchEnd + guardBytes);
    }
    for (const Buffer& buffer : data_)
        if (earlierBytes_ + buffer.bytes < target_.traits.memoryBytes / 16 && earlierData_.insert(buffer.handle).second)
            earlierBytes_ += buffer.bytes;
    data_ = target_.dataOf(recipe_);
    kernels_ = target_.bind(recipe_, arena_);
    seeded_.get();
    if (!holdsInputs_) {
        queue_.write(arena_, 0, outputsStart_, host_.bytes());
        queue_.finish();
        holdsInputs_ = true;
    }
    queue_.fill(arena_, outputsStart_, scratchEnd + guardBytes - outputsStart_, poison);
    if (target_.device.forgetsPartialWrites())
        rewriteWhole(queue_, arena_);
    for (const Kernel& kernel : kernels_)
        queue_.launch(kernel);
    queue_.read(arena_, outputsStart_, scratchStart_ - outputsStart_, host_.bytes() + outputsStart_);
    queue_.read(arena_, scratchEnd, guardBytes, host_.bytes() + scratchStart_);
    if (reach_ != Reach::Ordinary)
        queue_.read(arena_, 0, sizeof status_, &status_);
    queue_.finish();
    return judge();
}

std::optional<double> TestBench::microsecondsInChain() {
    constexpr int passes = 12;
    std::vector<Link> links;
    for (size_t index = 0; index < passes * kernels_.size(); ++index) {
        const Launch& launch = recipe_.launches[index % kernels_.size()];
        links.emplace_back(launch, target_.argumentsOf(launch))
            .learnLocalMemory(target_.device, kernels_[index % kernels_.size()]);
    }
    const ChainPlan plan = planChains(links, target_.traits);
    if (plan.chains.size() != 1 || plan.chains[0].endLink - plan.chains[0].firstLink < links.size())
        return std::nullopt;
    try {
        if (!faultOfChains(target_).empty())
            return std::nullopt;
        const Buffer counters = target_.device.allocate(chainCounterBytes);
        queue_.fill(counters, 0, counters.bytes, 0);
        const std::vector<Kernel> chain = bindChains(plan, counters, target_);
        setArena(chain[0], arena_);
        const double microseconds = stopwatch_.microsecondsOf(chain);
        // A chain that has stalled stops waiting, which would make it look quick.
        float status = 0;
        queue_.read(arena_, 0, sizeof status, &status);
        queue_.fill(arena_, 0, sizeof status, poison);
        queue_.finish();
        if (status == static_cast<float>(STATUS_STALLED))
            return std::nullopt;
        return (microseconds - launchMicroseconds(target_.traits)) / passes;
    } catch (const DeviceError&) {
        return std::nullopt; // A plan reports that.
    }
}

bool TestBench::hasOverflowed() const {
    return status_ == static_cast<float>(STATUS_OVERFLOW);
}

std::string TestBench::judge() {
    if (reach_ == Reach::BadIndex)
        return status_ == static_cast<float>(STATUS_BAD_INDEX) ? "" : "it did not report an index out of range";
    if (reach_ == Reach::Overflow)
        return hasOverflowed() || std::none_of(expectations_.begin(), expectations_.end(),
                                               std::mem_fn(&Expectations::surelyOverflow))
                   ? ""
                   : "it did not report a value too large for FP16";
    // Such a frame would run again in FP32.
    if (hasOverflowed())
        return "";

    for (Expectations& each : expectations_)
        if (std::string fault = each.consumeOutputs(host_); !fault.empty())
            return fault;
    return isPoison(outputsStart_, scratchStart_ + guardBytes) ? "" : "it wrote outside its outputs";
}

bool TestBench::isPoison(size_t first, size_t end) const {
    const auto* words = reinterpret_cast<const std::uint32_t*>(host_.bytes());
    return std::all_of(words + first / 4, words + end / 4, [](std::uint32_t word) { return word == poison; });
}

} // namespace cv::ocl4dnn_ext
