#include "cost_model.hpp"

#include "graph/shape.hpp"

#include <algorithm>
#include <cmath>

namespace cv::ocl4dnn_ext {
namespace {

// In cycles. The first and the families' counts are fitted to perf/kernel_sweep on an H100, so they are effective
// values and not what a disassembly shows.
constexpr double memoryLatency = 450;
constexpr double cpuLaunchCost = 35000;
constexpr double cpuBytesPerCycle = 32;

// The share of a longest work-group's excess that no other compute unit makes up for.
constexpr double imbalance = 0.26;

double totalOf(double Effort::*part, const Workload& workload, double turns) {
    return workload.once.*part + turns * (workload.perTurn.*part);
}

int issuedWorkItems(const Workload& workload, const ComputeUnit& unit) {
    return std::max(workload.groupSize, unit.issueWidth);
}

int groupsInLocalMemory(const Workload& workload, const ComputeUnit& unit) {
    return static_cast<int>(unit.localBytes / std::max<size_t>(workload.localBytes, 1));
}

double residentGroups(const Workload& workload, const ComputeUnit& unit) {
    const int workItems = issuedWorkItems(workload, unit);
    const int registers = roundUp(workload.registers, unit.registerGranule);
    return std::max(1, std::min({unit.registers / (registers * workItems), unit.workItems / workItems, unit.groups,
                                 groupsInLocalMemory(workload, unit)}));
}

// Puts kernels that overstep the unit's budgets behind those that do not, and the worst of them last.
double crampedHandicap(const Workload& workload, const ComputeUnit& unit) {
    const double resident = 1.0 * issuedWorkItems(workload, unit) * std::max(1, groupsInLocalMemory(workload, unit));
    const double excess = std::max(1.0 * std::max(workload.registers, workload.mostRegisters) / unit.registerBudget,
                                   unit.fewestResidentWorkItems / resident);
    // Such a compiler also squeezes large work-groups, and harder, so that two fit.
    const int step = std::min(unit.registerStep, unit.registers / (2 * workload.groupSize));
    const int reach = step < unit.registerStep ? step / 4 : step / 16;
    const bool isSqueezed = workload.registers > step && workload.registers <= step + reach;
    return excess > 1 ? 2 * excess : isSqueezed ? 2 : 1;
}

// A GPU is held back by issue slots, by bandwidth, or by its longest chain of waits; they overlap imperfectly.
double gpuCycles(const Workload& workload, const DeviceTraits& traits) {
    const ComputeUnit& unit = traits.unit;
    const double groups = std::ceil(workload.workGroups / traits.computeUnits);
    const double unitTurns = workload.meanTurns + imbalance * (workload.mostTurns - workload.meanTurns) / groups;
    const double issuing = groups * issuedWorkItems(workload, unit) *
                           totalOf(&Effort::instructions, workload, unitTurns) / traits.multiplyAddsPerCycle;
    const double moving =
        groups * workload.groupSize * totalOf(&Effort::bytes, workload, unitTurns) / unit.bytesPerCycle;
    const auto chain = [&](double turns) {
        return totalOf(&Effort::waits, workload, turns) * memoryLatency +
               totalOf(&Effort::instructions, workload, turns) * unit.loneInstructionCycles;
    };
    const double waves = std::max(groups / residentGroups(workload, unit), 1.0);
    const double waiting = std::max(waves * chain(workload.meanTurns), chain(workload.mostTurns));
    return crampedHandicap(workload, unit) *
           (traits.launchCycles + std::sqrt(issuing * issuing + moving * moving + waiting * waiting));
}

double cpuCycles(const Workload& workload, const DeviceTraits& traits) {
    constexpr double instructionsPerCycle = 2;
    const double workItems = std::ceil(workload.workGroups / traits.computeUnits) * workload.groupSize;
    return cpuLaunchCost +
           workItems * (totalOf(&Effort::instructions, workload, workload.meanTurns) / instructionsPerCycle +
                        totalOf(&Effort::bytes, workload, workload.meanTurns) / cpuBytesPerCycle);
}

} // namespace

bool fitsOn(const DeviceTraits& traits, const Workload& workload) {
    return workload.groupSize <= traits.largestGroup && workload.localBytes <= traits.localBytes &&
           workload.registers * workload.groupSize <= traits.unit.registers;
}

double estimateMicroseconds(const Workload& workload, const DeviceTraits& traits) {
    return (traits.isCpu ? cpuCycles(workload, traits) : gpuCycles(workload, traits)) / traits.megahertz;
}

double estimateStreaming(double bytes, const DeviceTraits& traits) {
    return (traits.launchCycles + bytes / traits.unit.bytesPerCycle / traits.computeUnits) / traits.megahertz;
}

double boundMicroseconds(double operations, double bytes, const DeviceTraits& traits) {
    constexpr double slowness = 100;
    return slowness * operations / traits.peakOperationsPerMicrosecond() +
           slowness / 4 * estimateStreaming(bytes, traits);
}

double stageMicroseconds(const DeviceTraits& traits) {
    // Its ticket, its wait and its count each go to memory and back, through atomics or fences.
    return 7.5 * memoryLatency / traits.megahertz;
}

double queueingMicroseconds(const DeviceTraits& traits) {
    // Longer kernels let the host get ahead, so in a whole network only part of the excess shows.
    constexpr double visibleShare = 0.6;
    // A layer's buffers and arguments make it dearer to queue than an empty launch.
    constexpr double withArguments = 1.5;
    return visibleShare * std::max(withArguments * traits.launchInterval - launchMicroseconds(traits), 0.0);
}

} // namespace cv::ocl4dnn_ext
