#include "cost_model.hpp"

#include <algorithm>
#include <cmath>

namespace cv::ocl4dnn_ext {
namespace {

constexpr int registersPerUnit = 64 << 10;
constexpr int workItemsPerUnit = 2048;
constexpr int groupsPerUnit = 32;
constexpr int issueWidth = 32;

// In cycles. These and the families' counts are fitted to perf/kernel_sweep on an H100, so they are effective values
// and not what a disassembly shows.
constexpr double launchCost = 5460;
constexpr double memoryLatency = 450;
constexpr double loneInstruction = 0.78;
constexpr double bytesPerCycle = 66; // for each compute unit
constexpr double cpuLaunchCost = 35000;
constexpr double cpuBytesPerCycle = 32;

// The share of a longest work-group's excess that no other compute unit makes up for.
constexpr double imbalance = 0.26;

double totalOf(double Effort::*part, const Workload& workload, double turns) {
    return workload.once.*part + turns * (workload.perTurn.*part);
}

double residentGroups(const Workload& workload, const DeviceTraits& traits) {
    const int workItems = std::max(workload.groupSize, issueWidth);
    // A compute unit of 128 lanes has far more local memory than one work-group may take.
    const size_t unitLocalBytes = traits.multiplyAddsPerCycle >= 128 ? 224 << 10 : traits.localBytes;
    const size_t byLocalMemory = unitLocalBytes / std::max<size_t>(workload.localBytes, 1);
    return std::max(1, std::min({registersPerUnit / (workload.registers * workItems), workItemsPerUnit / workItems,
                                 static_cast<int>(std::min<size_t>(byLocalMemory, groupsPerUnit))}));
}

// A GPU is held back by issue slots, by bandwidth, or by its longest chain of waits; they overlap imperfectly.
double gpuCycles(const Workload& workload, const DeviceTraits& traits) {
    const double groups = std::ceil(workload.workGroups / traits.computeUnits);
    const double unitTurns = workload.meanTurns + imbalance * (workload.mostTurns - workload.meanTurns) / groups;
    const double issuing = groups * std::max(workload.groupSize, issueWidth) *
                           totalOf(&Effort::instructions, workload, unitTurns) / traits.multiplyAddsPerCycle;
    const double moving = groups * workload.groupSize * totalOf(&Effort::bytes, workload, unitTurns) / bytesPerCycle;
    const auto chain = [&](double turns) {
        return totalOf(&Effort::waits, workload, turns) * memoryLatency +
               totalOf(&Effort::instructions, workload, turns) * loneInstruction;
    };
    const double waves = std::max(groups / residentGroups(workload, traits), 1.0);
    const double waiting = std::max(waves * chain(workload.meanTurns), chain(workload.mostTurns));
    return launchCost + std::sqrt(issuing * issuing + moving * moving + waiting * waiting);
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
           workload.registers * workload.groupSize <= registersPerUnit;
}

double estimateMicroseconds(const Workload& workload, const DeviceTraits& traits) {
    return (traits.isCpu ? cpuCycles(workload, traits) : gpuCycles(workload, traits)) / traits.megahertz;
}

double estimateStreaming(double bytes, const DeviceTraits& traits) {
    return (launchCost + bytes / bytesPerCycle / traits.computeUnits) / traits.megahertz;
}

} // namespace cv::ocl4dnn_ext
