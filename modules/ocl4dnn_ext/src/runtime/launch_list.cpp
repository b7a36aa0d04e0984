#include "launch_list.hpp"

#include "common/error.hpp"
#include "compiler/chain_probe.hpp"
#include "device/stopwatch.hpp"

#include <opencv2/core/utils/logger.hpp>

#include <algorithm>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

// A chain's trial takes about as long as it saves in this many frames, and a program waits at its exit for the build.
constexpr int framesBeforeChains = 64;

// What a saved launch is worth beyond its time in a trial, in microseconds: a busy host takes longer over each.
constexpr double hostRelief = 0.5;

// A NaN as floats and as halves.
constexpr std::uint32_t unwritten = ~0U;

} // namespace

// What the other thread leaves.
struct LaunchList::Built {
    ChainPlan plan;
    size_t mailedBytes = 0;
    std::vector<Kernel> kernels;
    std::string fault;
};

void LaunchList::add(const Recipe& recipe, const Buffer& arena, const std::vector<ByteRange>& written) {
    for (Kernel& kernel : target_.bind(recipe, arena))
        kernels_.push_back(std::move(kernel));
    if (target_.traits.fence == DeviceFence::None)
        return;
    for (const Launch& launch : recipe.launches) {
        links_.emplace_back(launch, target_.argumentsOf(launch));
        written_.push_back({written, size()});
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
    Chains kept;
    double best = microsecondsOf(kept, arena, built->mailedBytes);
    for (size_t index = 0; index < built->kernels.size(); ++index) {
        const Chain& chain = built->plan.chains[index];
        Chains tried = kept;
        // The delivery is a link behind the plan's own, and reports do not count it as a launch.
        const bool mails = chain.endLink > size();
        tried.push_back({chain.firstLink, chain.endLink - mails, chain.savedLaunches - mails,
                         mails ? built->mailedBytes : 0, built->kernels[index]});
        setArena(tried.back().kernel, arena);
        if (const Bytes results = resultsOf(tried, tried.back(), arena);
            results != resultsOf(kept, tried.back(), arena)) {
            // A compiler may round another way in another program. That is no fault, but frames must not change.
            if (results == resultsOf(tried, tried.back(), arena)) {
                CV_LOG_INFO(nullptr, "ocl4dnn_ext: a chain of " << chain.savedLaunches + 1
                                                                << " launches is left out, since its results differ");
                continue;
            }
            dropChains("a chain's results differed from run to run");
            kept.clear();
            break;
        }
        if (mails && !mailsRightly(tried, arena))
            tried.back().mailedBytes = 0;
        // A CPU gains nothing, and has chains only to test them.
        if (const double time = microsecondsOf(tried, arena, built->mailedBytes);
            time < best + hostRelief * chain.savedLaunches || target_.traits.fence == DeviceFence::Coherent) {
            best = time;
            kept = std::move(tried);
        }
    }
    chains_ = std::move(kept);
    // What the trials have left, of which one may have stalled.
    queue_.fill(arena, 0, sizeof(float), 0); // the status word
    resetChains();
    mailbox_.clear();
}

// Runs the frame up to the end of the last recipe in `tried`, and gives the status and all that its recipes write.
Bytes LaunchList::resultsOf(const Chains& chains, const BoundChain& tried, const Buffer& arena) {
    std::vector<ByteRange> ranges;
    for (size_t index = tried.first; index < tried.end; ++index)
        ranges.insert(ranges.end(), written_[index].ranges.begin(), written_[index].ranges.end());
    ranges = merged(std::move(ranges));
    size_t bytes = sizeof(float);
    for (const ByteRange& range : ranges) {
        queue_.fill(arena, range.offset, range.bytes, unwritten);
        bytes += range.bytes;
    }
    queue_.fill(arena, 0, sizeof(float), 0);
    resetChains();
    launch(chains, written_[tried.end - 1].end);
    Bytes results(bytes);
    ranges.push_back({0, sizeof(float)});
    for (const ByteRange& range : ranges)
        queue_.read(arena, range.offset, range.bytes, &results[bytes -= range.bytes]);
    queue_.finish();
    return results;
}

bool LaunchList::mailsRightly(const Chains& chains, const Buffer& arena) {
    Bytes results(chains.back().mailedBytes);
    launch(chains, size());
    queue_.read(arena, 0, results.size(), results.data());
    queue_.finish();
    return mailbox_.holds(results);
}

// On the host's clock, since what a chain saves is partly the host's time. With the delivery, which may be a stage.
double LaunchList::microsecondsOf(const Chains& chains, const Buffer& arena, size_t mailedBytes) {
    constexpr int runs = 4;
    double best = infinity;
    for (int run = 0; run < runs; ++run) {
        resetChains();
        queue_.finish();
        const double start = hostMicroseconds();
        launch(chains, size());
        if (mailedBytes > 0)
            mailbox_.send(arena, mailedBytes);
        queue_.finish();
        best = std::min(best, hostMicroseconds() - start);
    }
    return best;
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
