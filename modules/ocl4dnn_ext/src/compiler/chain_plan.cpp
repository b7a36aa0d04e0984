#include "chain_plan.hpp"

#include "launch.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

namespace cv::ocl4dnn_ext {
namespace {

#include "device/chain_table.h"

static_assert(COUNTER_WORDS * sizeof(int) == chainCounterBytes);

int requiredWidthOf(const Link& link) {
    const Defines& defines = link.part.program.defines;
    return defines[defines["LANES_REQUIRED_SIZE"] != 0 ? "LANES" : "REQUIRED_WIDTH"];
}

// Plans chains whose work-groups have one size.
class Planner {
public:
    Planner(const std::vector<Link>& links, const DeviceTraits& traits, int groupSize)
        : links_(links), traits_(traits), groupSize_(groupSize) {
        std::map<int, int> widths;
        for (const Link& link : links)
            if (const int width = requiredWidthOf(link); width > 0 && ++widths[width] > widths[width_])
                width_ = width;
    }

    ChainPlan plan() {
        std::vector<Chain> chains;
        for (size_t first = 0; first < links_.size();) {
            const size_t end = endOfRun(first);
            const auto addRepeats = [](int total, const Link& link) { return total + link.repeats; };
            const int saved = std::accumulate(links_.begin() + first, links_.begin() + end, -1, addRepeats);
            if (saved >= fewestSavedLaunches)
                chains.push_back({first, end, saved, static_cast<size_t>(residentGroups())});
            first = std::max(end, first + 1);
        }
        if (usesNvidiasLayout())
            plan_.pool = poolFor(chains);
        for (Chain& chain : chains)
            addChain(std::move(chain));
        constexpr std::string_view fences[] = {"", "CHAIN_NVIDIA", "CHAIN_AMD", "CHAIN_SCOPED", "CHAIN_COHERENT"};
        plan_.defines = {{"CHAIN_SIZE", groupSize_},
                         {"CHAIN_QUADS", static_cast<int>(usedQuads_)},
                         {"TABLE_QUADS", static_cast<int>(padTablesForLocalMemory())},
                         {"CHAIN_WIDTH", width_},
                         {fences[static_cast<int>(traits_.fence)], 1}};
        return std::move(plan_);
    }

    bool canJoin(const Link& link) const {
        // A larger layer hides its own launch, and is quicker with a unit's whole occupancy.
        constexpr int mostWaves = 2;
        const int budget = traits_.unit.registers / std::min(groupSize_, traits_.unit.workItems);
        return link.registers <= budget && (requiredWidthOf(link) == 0 || requiredWidthOf(link) == width_) &&
               link.workGroups <= mostWaves * groupsInAWave(link);
    }

    std::int64_t groupsInAWave(const Link& link) const { return std::int64_t{slotsFor(link)} * residentGroups(); }

private:
    // A CPU has chains only to test them.
    bool usesNvidiasLayout() const {
        return traits_.fence == DeviceFence::Nvidia || traits_.fence == DeviceFence::Coherent;
    }

    WeightPool poolFor(const std::vector<Chain>& chains) const {
        std::vector<StageBuffer> buffers;
        for (const Chain& chain : chains)
            for (size_t index = chain.firstLink; index < chain.endLink; ++index)
                buffers.insert(buffers.end(), links_[index].buffers.begin(), links_[index].buffers.end());
        return WeightPool(std::move(buffers));
    }

    // The hungriest stage sets the registers of all, so count on few work-items. NVIDIA's are then one work-group.
    int residentGroups() const {
        return std::max(traits_.computeUnits * std::min(groupSize_, traits_.unit.workItems) / groupSize_, 1);
    }

    size_t spareQuads() const {
        constexpr size_t chainsOwnBytes = 1024;
        return (std::max<size_t>(traits_.localBytes, chainsOwnBytes) - chainsOwnBytes) / quadBytes;
    }

    // NVIDIA's cards read constant arguments through the cache that every wait empties, so each stage would begin with
    // several round trips. Returns the tables' quads, or zero if they are to stay where they are.
    size_t padTablesForLocalMemory() {
        size_t quads = 0;
        for (const Chain& chain : plan_.chains)
            quads = std::max(quads, roundUp<size_t>(divideRoundingUp(chain.table.size(), quadBytes), groupSize_));
        if (!usesNvidiasLayout() || usedQuads_ + quads > spareQuads())
            return 0;
        for (Chain& chain : plan_.chains)
            chain.table.resize(quads * quadBytes);
        return quads;
    }

    // How many of the link's work-groups fit side by side in one of the chain's.
    int slotsFor(const Link& link) const {
        constexpr int nvidiaBarriers = 15;
        const int size = link.part.program.defines["GROUP_SIZE"];
        if (link.registers == 0 || groupSize_ % size != 0 || size % traits_.unit.issueWidth != 0)
            return 0;
        const int slots = groupSize_ / size;
        if (link.part.localQuads == 0)
            return slots;
        const auto fitting = static_cast<int>(spareQuads() / link.part.localQuads);
        return std::min({slots, fitting, traits_.fence == DeviceFence::Nvidia ? nvidiaBarriers : slots == 1 ? 1 : 0});
    }

    size_t endOfRun(size_t first) const {
        size_t buffers = 0;
        size_t bytes = 0;
        size_t end = first;
        for (; end < links_.size() && end - first < MOST_STAGES && canJoin(links_[end]); ++end) {
            buffers += links_[end].buffers.size();
            bytes += links_[end].values.size();
            if (buffers > MOST_CHAIN_BUFFERS || bytes > sizeof(int) * MOST_VALUE_WORDS)
                break;
        }
        return end;
    }

    // Within a frame the weights are far off in memory. Each work-item of the stage before asks for one line at most.
    void prefetchIn(Stage& stage, const Stage& next, const Link& nextLink) const {
        stage.nextBuffer = next.firstBuffer;
        stage.nextLines = static_cast<int>(nextLink.weightBytes / LINE_BYTES);
        stage.linesPerTicket = std::min(divideRoundingUp(stage.nextLines, stage.ticketsPerRepeat), groupSize_);
    }

    void addChain(Chain chain) {
        ChainTable table{};
        std::fill_n(table.poolOffsets, MOST_CHAIN_BUFFERS, -1);
        Bytes values;
        for (size_t index = chain.firstLink; index < chain.endLink; ++index) {
            const Link& link = links_[index];
            const auto [number, isNew] = partNumbers_.try_emplace(link.part.program.key(), plan_.parts.size());
            if (isNew)
                plan_.parts.push_back(link.part);
            // As few as let every unit take some.
            const auto workGroups = static_cast<int>(link.workGroups);
            const int waves = divideRoundingUp(workGroups, slotsFor(link) * residentGroups());
            const int groupsPerTicket = divideRoundingUp(workGroups, waves * residentGroups());
            const int tickets = divideRoundingUp(workGroups, groupsPerTicket);
            // Neighbours share inputs, and so a ticket. But a batch has its long sums first, so it is dealt round.
            const bool isDealt = link.part.program.defines["BATCHED"] != 0;
            usedQuads_ = std::max(usedQuads_, slotsFor(link) * link.part.localQuads);
            table.stages[index - chain.firstLink] = {static_cast<int>(number->second),
                                                     workGroups,
                                                     groupsPerTicket,
                                                     isDealt ? 1 : groupsPerTicket,
                                                     isDealt ? tickets : 1,
                                                     table.tickets,
                                                     tickets,
                                                     static_cast<int>(chain.buffers.size()),
                                                     static_cast<int>(values.size() / sizeof(int))};
            table.endTickets[index - chain.firstLink] = table.tickets += link.repeats * tickets;
            table.firstUnawaited = table.tickets - tickets;
            for (const StageBuffer& each : link.buffers) {
                const int offset = table.poolOffsets[chain.buffers.size()] = plan_.pool.offsetOf(each);
                chain.buffers.push_back(offset < 0 ? each.buffer : Buffer());
            }
            values.insert(values.end(), link.values.begin(), link.values.end());
        }
        for (size_t index = 1; index < chain.endLink - chain.firstLink; ++index)
            prefetchIn(table.stages[index - 1], table.stages[index], links_[chain.firstLink + index]);
        chain.table = byValue(table);
        chain.table.insert(chain.table.end(), values.begin(), values.end());
        plan_.chains.push_back(std::move(chain));
    }

    const std::vector<Link>& links_;
    const DeviceTraits& traits_;
    int groupSize_;
    int width_ = 0; // of the subgroups, if any link declares one
    ChainPlan plan_;
    std::map<std::string, size_t> partNumbers_;
    size_t usedQuads_ = 1;
};

} // namespace

Link::Link(const Launch& launch, const std::vector<KernelArgument>& bound)
    : part{launch.program}, workGroups(launch.workGroups), repeats(launch.repeats),
      registers(launch.parts == 1 ? launch.registers : 0) {
    using Kind = ChainPart::Kind;
    Bytes table;
    for (size_t index = 0; index < bound.size() && registers > 0; ++index) {
        const auto* data = std::get_if<DeviceData>(&launch.arguments[index]);
        if (const auto* bytes = std::get_if<Bytes>(&bound[index])) {
            part.parameters.push_back({Kind::Value, bytes->size() / sizeof(int)});
            values.insert(values.end(), bytes->begin(), bytes->end());
        } else if (data && !data->holdsWeights) {
            part.parameters.push_back({Kind::Table});
            table = data->contents();
        } else if (data) {
            part.parameters.push_back({Kind::Buffer});
            weightBytes = buffers.empty() ? data->bytes : weightBytes;
            buffers.push_back({std::get<Buffer>(bound[index]), data->key});
        } else {
            part.parameters.push_back({Kind::Arena});
        }
    }
    values.insert(values.end(), table.begin(), table.end());
}

void Link::learnLocalMemory(const Device& device, const Kernel& kernel) {
    if (const size_t bytes = registers > 0 ? device.localBytesOf(kernel) : 0; bytes > sizeof(float) * 4)
        part.localQuads = divideRoundingUp(bytes, quadBytes);
}

std::vector<KernelArgument> Chain::arguments(const Buffer& counters, const Buffer& uploadedTable,
                                             const Buffer& pool) const {
    std::vector<KernelArgument> all{Arena(), counters, uploadedTable, pool};
    for (size_t index = 0; index < MOST_CHAIN_BUFFERS; ++index)
        all.emplace_back(index < buffers.size() ? buffers[index] : Buffer());
    return all;
}

Chain Chain::narrowed(size_t first, size_t end) const {
    ChainTable own{};
    std::memcpy(&own, table.data(), sizeof own);
    Chain part{first, end, -1, workGroups, table, buffers};
    own.tickets = 0;
    // The other stages stay in the table, with no tickets.
    for (size_t link = firstLink; link < endLink; ++link) {
        Stage& stage = own.stages[link - firstLink];
        int& endTicket = own.endTickets[link - firstLink];
        const int tickets = link >= first && link < end ? endTicket - stage.firstTicket : 0;
        stage.firstTicket = own.tickets;
        endTicket = own.tickets += tickets;
        if (tickets > 0)
            own.firstUnawaited = own.tickets - stage.ticketsPerRepeat;
        part.savedLaunches += tickets / stage.ticketsPerRepeat;
    }
    std::memcpy(part.table.data(), &own, sizeof own);
    return part;
}

int ChainPlan::savedLaunches() const {
    return std::accumulate(chains.begin(), chains.end(), 0,
                           [](int total, const Chain& chain) { return total + chain.savedLaunches; });
}

std::vector<int> chainSizesOn(const DeviceTraits& traits) {
    std::vector<int> sizes;
    for (int size = 512; size >= traits.unit.issueWidth; size /= 2)
        if (size <= traits.largestGroup)
            sizes.push_back(size);
    return sizes;
}

bool suitsChain(const Launch& launch, int chainSize, const DeviceTraits& traits) {
    const std::vector<Link> alone{{launch, {}}};
    return Planner(alone, traits, chainSize).canJoin(alone[0]);
}

bool takesSecondWave(const Launch& launch, int chainSize, const DeviceTraits& traits) {
    const std::vector<Link> alone{{launch, {}}};
    return launch.workGroups > Planner(alone, traits, chainSize).groupsInAWave(alone[0]);
}

ChainPlan planChains(const std::vector<Link>& links, const DeviceTraits& traits) {
    ChainPlan best;
    for (const int size : chainSizesOn(traits))
        if (ChainPlan plan = Planner(links, traits, size).plan(); plan.savedLaunches() > best.savedLaunches())
            best = std::move(plan);
    return best;
}

} // namespace cv::ocl4dnn_ext
