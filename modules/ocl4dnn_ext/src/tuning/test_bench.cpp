#include "test_bench.hpp"

#include "../graph/memory_plan.hpp"
#include "seeded_inputs.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

constexpr size_t guardBytes = 1024;

// Oclgrind takes a buffer for uninitialized unless the host's last write covered all of it.
void rewriteWhole(Queue& queue, const Buffer& buffer) {
    std::vector<unsigned char> bytes(buffer.bytes);
    queue.read(buffer, 0, buffer.bytes, bytes.data());
    queue.write(buffer, 0, buffer.bytes, bytes.data());
    queue.finish();
}

} // namespace

TestBench::TestBench(Job job, Target& target, const Rigour& rigour)
    : job_(std::move(job)), target_(target), scratchStart_(layOut()), host_(scratchStart_ + guardBytes),
      stopwatch_(target.device, target.programs) {
    job_.scratchOffset = static_cast<int>(scratchStart_ / sizeof(float));
    std::fill_n(reinterpret_cast<std::uint32_t*>(host_.bytes()), scratchStart_ / 4, poison);
    for (const Task& task : job_.tasks) {
        seedInputs(task, host_, rigour.inputScale);
        expectations_.emplace_back(task, host_, rigour);
    }
}

// Gives each operand memory of its own, with the alignment that it has in the network. Returns where that ends.
size_t TestBench::layOut() {
    size_t end = arenaAlignment;
    const auto placeOperand = [&](Operand& operand) {
        const size_t start = end + guardBytes + operand.firstByte() % arenaAlignment;
        operand.offset = static_cast<int>(start / operand.elementBytes());
        end = roundUp(start + operand.spanBytes() + guardBytes, arenaAlignment);
    };
    for (Task& task : job_.tasks)
        std::for_each(task.inputs.begin(), task.inputs.end(), placeOperand);
    outputsStart_ = end;
    for (Task& task : job_.tasks)
        std::for_each(task.outputs.begin(), task.outputs.end(), placeOperand);
    return end;
}

Verdict TestBench::check(const Configuration& configuration) {
    try {
        std::string fault = findFault(configuration.recipe(job_, target_.traits));
        return {fault.empty(), std::move(fault)};
    } catch (const DeviceError& error) {
        if (error.lacksMemory())
            throw;
        return {false, error.what()};
    }
}

std::string TestBench::findFault(const Recipe& recipe) {
    const size_t scratchEnd = scratchStart_ + recipe.scratchBytes;
    kernels_.clear();
    if (arena_.bytes < scratchEnd + guardBytes) {
        arena_ = {};
        const Buffer arena = target_.device.allocate(scratchEnd + guardBytes);
        queue_.write(arena, 0, outputsStart_, host_.bytes());
        queue_.finish();
        arena_ = arena;
    }
    for (const Buffer& buffer : data_)
        if (earlierBytes_ + buffer.bytes < target_.traits.memoryBytes / 16 && earlierData_.insert(buffer.handle).second)
            earlierBytes_ += buffer.bytes;
    data_ = target_.dataOf(recipe);
    kernels_ = target_.bind(recipe, arena_);
    queue_.fill(arena_, outputsStart_, scratchEnd + guardBytes - outputsStart_, poison);
    if (target_.device.identity().name == "Oclgrind Simulator")
        rewriteWhole(queue_, arena_);
    for (const Kernel& kernel : kernels_)
        queue_.launch(kernel);
    queue_.read(arena_, outputsStart_, scratchStart_ - outputsStart_, host_.bytes() + outputsStart_);
    queue_.read(arena_, scratchEnd, guardBytes, host_.bytes() + scratchStart_);
    queue_.finish();

    for (const Expectations& each : expectations_)
        if (std::string fault = each.consumeOutputs(host_); !fault.empty())
            return fault;
    return isPoison(outputsStart_, scratchStart_ + guardBytes) ? "" : "it wrote outside its outputs";
}

bool TestBench::isPoison(size_t first, size_t end) const {
    const auto* words = reinterpret_cast<const std::uint32_t*>(host_.bytes());
    return std::all_of(words + first / 4, words + end / 4, [](std::uint32_t word) { return word == poison; });
}

} // namespace cv::ocl4dnn_ext
