#include "chain_trials.hpp"

#include "compiler/chain_probe.hpp"
#include "device/stopwatch.hpp"

#include <opencv2/core/utils/logger.hpp>

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

// What a saved launch is worth beyond its time in a trial, in microseconds: a busy host takes longer over each.
constexpr double hostRelief = 0.5;

// For a stage that differs. Each takes some dozens of trials, which the present frame waits for.
constexpr int mostSearches = 4;

// A NaN as floats and as halves.
constexpr std::uint32_t unwritten = ~0U;

} // namespace

std::optional<LaunchList::Chains> LaunchList::Trials::chainsWorthKeeping() {
    keptMicroseconds_ = microsecondsOf(kept_);
    for (size_t index = 0; index < built_.kernels.size() && isRepeatable_; ++index) {
        const Chain& whole = built_.plan.chains[index];
        tryAroundDifferences(whole, bound(whole, built_.kernels[index]));
    }
    return isRepeatable_ ? std::optional(kept_) : std::nullopt;
}

LaunchList::BoundChain LaunchList::Trials::bound(const Chain& chain, const Kernel& kernel) const {
    setArena(kernel, arena_);
    // The delivery is a link behind the plan's own, and reports do not count it as a launch.
    const bool mails = chain.endLink > launches_.size();
    return {chain.firstLink, chain.endLink - mails, chain.savedLaunches - mails, mails ? built_.mailedBytes : 0,
            kernel};
}

// It shares the whole chain's program.
LaunchList::BoundChain LaunchList::Trials::partOf(const Chain& whole, size_t first, size_t end) const {
    const ChainPlan plan{built_.plan.parts, built_.plan.defines, {whole.narrowed(first, end)}, built_.plan.pool};
    return bound(plan.chains[0], bindChains(plan, launches_.counters_, launches_.target_).at(0));
}

// A compiler may round another way in another program. That is no fault, but frames must not change. So such a stage
// keeps its own launch, between two shorter chains.
void LaunchList::Trials::tryAroundDifferences(const Chain& whole, BoundChain rest) {
    while (!agrees(rest)) {
        if (++searches_ > mostSearches)
            return;
        size_t agreed = rest.first;
        for (size_t differing = rest.end; differing - agreed > 1 && isRepeatable_;) {
            const size_t middle = (agreed + differing) / 2;
            (agrees(partOf(whole, rest.first, middle)) ? agreed : differing) = middle;
        }
        if (!isRepeatable_)
            return;
        CV_LOG_INFO(nullptr, "ocl4dnn_ext: launch " << agreed << " stays out of its chain, since its results differ");
        if (agreed > rest.first)
            keepIfQuicker(partOf(whole, rest.first, agreed));
        if (agreed + 1 == rest.end)
            return;
        rest = partOf(whole, agreed + 1, whole.endLink);
    }
    keepIfQuicker(rest.mailedBytes == 0 || mailsRightly(rest) ? rest : partOf(whole, rest.first, rest.end));
}

void LaunchList::Trials::keepIfQuicker(const BoundChain& chain) {
    if (chain.savedLaunches + (chain.mailedBytes > 0) < fewestSavedLaunches)
        return;
    // A CPU gains nothing, and has chains only to test them.
    if (const double time = microsecondsOf(keptAnd(chain));
        time < keptMicroseconds_ + hostRelief * chain.savedLaunches ||
        launches_.target_.traits.fence == DeviceFence::Coherent) {
        keptMicroseconds_ = time;
        kept_.push_back(chain);
    }
}

LaunchList::Chains LaunchList::Trials::keptAnd(const BoundChain& chain) const {
    Chains chains = kept_;
    chains.push_back(chain);
    return chains;
}

bool LaunchList::Trials::agrees(const BoundChain& chain) {
    const Bytes results = resultsOf(keptAnd(chain), chain);
    if (results == resultsOf(kept_, chain))
        return true;
    isRepeatable_ &= results == resultsOf(keptAnd(chain), chain);
    return false;
}

bool LaunchList::Trials::mailsRightly(const BoundChain& chain) {
    Bytes results(chain.mailedBytes);
    queue_.finish();
    launches_.mailbox_.clear();
    launches_.resetChains();
    launches_.launch(keptAnd(chain), launches_.size());
    queue_.read(arena_, 0, results.size(), results.data());
    queue_.finish();
    return launches_.mailbox_.holds(results);
}

// Without what has since served as scratch, which atomics may fill in any order.
std::vector<ByteRange> LaunchList::Trials::rangesLeftBy(const BoundChain& chain) const {
    std::vector<ByteRange> ranges;
    for (size_t index = chain.first; index < chain.end; ++index) {
        const Written& written = launches_.written_[index];
        ranges = without(ranges, written.scratch);
        ranges.insert(ranges.end(), written.ranges.begin(), written.ranges.end());
    }
    return merged(std::move(ranges));
}

// Runs the frame up to the end of the last recipe in `tried`, and gives the status and all that its recipes leave.
Bytes LaunchList::Trials::resultsOf(const Chains& chains, const BoundChain& tried) {
    std::vector<ByteRange> ranges = rangesLeftBy(tried);
    size_t bytes = sizeof(float);
    for (const ByteRange& range : ranges) {
        queue_.fill(arena_, range.offset, range.bytes, unwritten);
        bytes += range.bytes;
    }
    queue_.fill(arena_, 0, sizeof(float), 0);
    launches_.resetChains();
    launches_.launch(chains, launches_.written_[tried.end - 1].end);
    Bytes results(bytes);
    ranges.push_back({0, sizeof(float)});
    for (const ByteRange& range : ranges)
        queue_.read(arena_, range.offset, range.bytes, &results[bytes -= range.bytes]);
    queue_.finish();
    return results;
}

// On the host's clock, since what a chain saves is partly the host's time. With the delivery, which may be a stage.
double LaunchList::Trials::microsecondsOf(const Chains& chains) {
    constexpr int runs = 4;
    double best = infinity;
    for (int run = 0; run < runs; ++run) {
        launches_.resetChains();
        queue_.finish();
        const double start = hostMicroseconds();
        launches_.launch(chains, launches_.size());
        if (built_.mailedBytes > 0)
            launches_.mailbox_.send(arena_, built_.mailedBytes);
        queue_.finish();
        best = std::min(best, hostMicroseconds() - start);
    }
    return best;
}

} // namespace cv::ocl4dnn_ext
