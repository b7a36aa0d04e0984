#include "memory_plan.hpp"

#include <algorithm>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

struct Block {
    size_t bytes = 0;
    size_t firstJob = 0;
    size_t lastJob = 0;
    size_t* start = nullptr;

    bool livesAlongside(const Block& other) const { return firstJob <= other.lastJob && other.firstJob <= lastJob; }
};

// Largest first, each at the lowest address that is free throughout its life. Returns the highest end.
size_t pack(std::vector<Block> blocks, size_t base) {
    std::stable_sort(blocks.begin(), blocks.end(), [](const Block& a, const Block& b) { return a.bytes > b.bytes; });
    std::vector<Block> byAddress;
    size_t end = base;
    for (const Block& block : blocks) {
        size_t start = base;
        for (const Block& other : byAddress)
            if (block.livesAlongside(other) && *other.start < start + block.bytes)
                start = std::max(start, roundUp(*other.start + other.bytes, arenaAlignment));
        *block.start = start;
        const auto isHigher = [start](const Block& other) { return *other.start > start; };
        byAddress.insert(std::find_if(byAddress.begin(), byAddress.end(), isHigher), block);
        end = std::max(end, start + block.bytes);
    }
    return end;
}

} // namespace

MemoryPlan planMemory(const Schedule& schedule, const std::vector<size_t>& scratchBytes) {
    const size_t jobs = schedule.jobs.size();
    MemoryPlan plan{std::vector<size_t>(schedule.storages.size()), std::vector<size_t>(jobs)};

    std::vector<Block> storages;
    for (size_t index = 0; index < schedule.storages.size(); ++index) {
        const Storage& storage = schedule.storages[index];
        // Inputs outlive the frame, so that it can be repeated for a profile.
        const bool permanent = storage.role != Storage::Role::Intermediate;
        storages.push_back({storage.bytes(), permanent ? 0 : jobs, permanent ? jobs : 0, &plan.storageStarts[index]});
    }
    std::vector<Block> blocks;
    for (size_t job = 0; job < jobs; ++job) {
        schedule.jobs[job].forEachOperand([&](const Operand& operand, bool /*isOutput*/) {
            Block& block = storages[operand.storage];
            block.firstJob = std::min(block.firstJob, job);
            block.lastJob = std::max(block.lastJob, job);
        });
        if (scratchBytes[job] > 0)
            blocks.push_back({scratchBytes[job], job, job, &plan.scratchStarts[job]});
    }
    const auto lineUp = [&](Storage::Role role, size_t start) {
        for (size_t index = 0; index < storages.size(); ++index)
            if (schedule.storages[index].role == role)
                plan.storageStarts[index] =
                    std::exchange(start, start + roundUp(storages[index].bytes, arenaAlignment));
        return start;
    };
    plan.resultBytes = lineUp(Storage::Role::Output, arenaAlignment);
    plan.constantBytes = lineUp(Storage::Role::Constant, plan.resultBytes) - plan.resultBytes;
    for (size_t index = 0; index < storages.size(); ++index)
        if (const Storage::Role role = schedule.storages[index].role;
            role == Storage::Role::Input || role == Storage::Role::Intermediate)
            blocks.push_back(storages[index]);
    plan.arenaBytes = roundUp(pack(std::move(blocks), plan.resultBytes + plan.constantBytes), arenaAlignment);
    return plan;
}

} // namespace cv::ocl4dnn_ext
