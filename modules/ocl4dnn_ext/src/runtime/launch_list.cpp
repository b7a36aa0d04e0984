#include "launch_list.hpp"

#include "chain_trials.hpp"
#include "common/error.hpp"
#include "compiler/chain_probe.hpp"

#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

// A chain's trial takes about as long as it saves in this many frames, and a program waits at its exit for the build.
constexpr int framesBeforeChains = 64;

} // namespace

void LaunchList::add(const Recipe& recipe, const Buffer& arena, const std::vector<ByteRange>& written,
                     size_t scratchStart) {
    for (Kernel& kernel : target_.bind(recipe, arena))
        kernels_.push_back(std::move(kernel));
    if (target_.traits.fence == DeviceFence::None)
        return;
    for (const Launch& launch : recipe.launches) {
        links_.emplace_back(launch, target_.argumentsOf(launch));
        written_.push_back({written, {scratchStart, recipe.scratchBytes}, size()});
    }
}

void LaunchList::moveTo(const Buffer& arena) {
    for (const Kernel& kernel : kernels_)
        setArena(kernel, arena);
    for (const BoundChain& chain : chains_)
        setArena(chain.kernel, arena);
}

void LaunchList::launchFrame(const Buffer& arena, size_t resultBytes) {
    if (!links_.empty() && ++frames_ == framesBeforeChains)
        startBuilding(arena, resultBytes);
    if (built_ && Errands::hasEnded(building_))
        adopt(arena);
    launch(chains_, size());
}

void LaunchList::settle(const Buffer& arena, size_t resultBytes) {
    if (!links_.empty())
        startBuilding(arena, resultBytes);
    if (built_)
        adopt(arena);
}

void LaunchList::launchSeparately(size_t first, size_t end) {
    for (size_t index = first; index < end; ++index)
        queue_.launch(kernels_[index]);
}

void LaunchList::launch(const Chains& chains, size_t end) {
    size_t next = 0;
    for (const BoundChain& chain : chains) {
        launchSeparately(std::exchange(next, chain.end), chain.first);
        queue_.launch(chain.kernel);
    }
    launchSeparately(next, end);
    mailbox_.expect(chains.empty() ? 0 : chains.back().mailedBytes);
}

void LaunchList::startBuilding(const Buffer& arena, size_t resultBytes) {
    std::vector<Link> links = std::exchange(links_, {});
    for (size_t index = 0; index < links.size(); ++index)
        links[index].learnLocalMemory(target_.device, kernels_[index]);
    const std::optional<Link> delivery = mailbox_.linkFor(arena, resultBytes);
    if (delivery)
        links.push_back(*delivery);
    auto built = std::make_shared<Built>(Built{planChains(links, target_.traits), delivery ? resultBytes : 0});
    if (built->plan.chains.empty())
        return;
    counters_ = target_.device.allocate(chainCounterBytes);
    resetChains();
    built_ = built;
    const auto build = [&target = target_, counters = counters_, wanted = std::weak_ptr(built)] {
        // One at a time, so that those of plans which have gone meanwhile are never begun.
        static auto& mutex = *new std::mutex;
        const std::lock_guard turn(mutex);
        const std::shared_ptr<Built> own = wanted.lock();
        if (!own)
            return;
        try {
            if (own->fault = faultOfChains(target); own->fault.empty())
                own->kernels = bindChains(own->plan, counters, target);
        } catch (const DeviceError& error) {
            own->fault = error.what();
        } catch (const std::bad_alloc&) {
            own->fault = "the host is out of memory";
        }
    };
    building_ = std::async(std::launch::async | std::launch::deferred, build);
    target_.errands.add(building_);
    awaitBeforeExit(building_);
}

void LaunchList::adopt(const Buffer& arena) {
    building_.get();
    const std::shared_ptr<Built> built = std::exchange(built_, nullptr);
    if (!built->fault.empty())
        return dropChains(built->fault);
    try {
        if (std::optional<Chains> kept = Trials(*this, *built, arena).chainsWorthKeeping())
            chains_ = std::move(*kept);
        else
            dropChains("a chain's results differed from run to run");
    } catch (const DeviceError& error) {
        // The frame itself needs no more memory than it has.
        if (!error.lacksMemory())
            throw;
        dropChains(error.what());
    }
    pooledBytes_ = built->plan.pool.bytes();
    // What the trials have left, of which one may have stalled.
    queue_.fill(arena, 0, sizeof(float), 0); // the status word
    resetChains();
    mailbox_.clear();
}

int LaunchList::savedLaunches() const {
    int saved = 0;
    for (const BoundChain& chain : chains_)
        saved += chain.savedLaunches;
    return saved;
}

void LaunchList::resetChains() {
    if (counters_.handle)
        queue_.fill(counters_, 0, counters_.bytes, 0);
}

void LaunchList::dropChains(const std::string& reason) {
    chains_.clear();
    logWarningOnce(whyUnchained_ = "small layers keep a launch each: " + reason);
}

} // namespace cv::ocl4dnn_ext
