// Decides which of a plan's launches become the stages of chains; device/chain.cl says how those run.
#pragma once

#include "device/chain_source.hpp"
#include "family.hpp"
#include "weight_pool.hpp"

namespace cv::ocl4dnn_ext {

// A launch, as a chain needs it.
struct Link {
    Link() = default;
    // `bound` are the launch's arguments as its kernel has them.
    Link(const Launch& launch, const std::vector<KernelArgument>& bound);

    // Only the built kernel can tell how much it takes.
    void learnLocalMemory(const Device& device, const Kernel& kernel);

    ChainPart part;
    std::int64_t workGroups = 0;
    int repeats = 1;
    int registers = 0; // as a Launch's
    std::vector<StageBuffer> buffers;
    size_t weightBytes = 0; // in the first of those
    Bytes values;
};

// One launch in the place of some links in a row.
struct Chain {
    size_t firstLink = 0;
    size_t endLink = 0;
    int savedLaunches = 0;
    size_t workGroups = 0;
    Bytes table;
    std::vector<Buffer> buffers; // null for those in the pool

    std::vector<KernelArgument> arguments(const Buffer& counters, const Buffer& uploadedTable,
                                          const Buffer& pool) const;
    // The chain of the links in [first, end) alone, for the same program. Only a whole chain can be narrowed.
    Chain narrowed(size_t first, size_t end) const;
};

// A chain of two would save no more than its tickets cost.
inline constexpr int fewestSavedLaunches = 2;

inline constexpr size_t chainCounterBytes = 256;
inline constexpr size_t quadBytes = 16;

// All share one program.
struct ChainPlan {
    std::vector<ChainPart> parts;
    Defines defines;
    std::vector<Chain> chains;
    WeightPool pool;

    int savedLaunches() const;
};

// The sizes that a chain's work-group may have, largest first.
std::vector<int> chainSizesOn(const DeviceTraits& traits);

// Whether the launch could be a stage of a chain of that size, as far as can be told before it is built.
bool suitsChain(const Launch& launch, int chainSize, const DeviceTraits& traits);

// Whether such a stage has more work-items than the chain runs at once.
bool takesSecondWave(const Launch& launch, int chainSize, const DeviceTraits& traits);

// The links must know their parts' local memory.
ChainPlan planChains(const std::vector<Link>& links, const DeviceTraits& traits);

} // namespace cv::ocl4dnn_ext
