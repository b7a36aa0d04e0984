// A chain takes the place of its launches only if it gives the same bits, and only if the whole frame is then quicker.
#pragma once

#include "launch_list.hpp"

namespace cv::ocl4dnn_ext {

class LaunchList::Trials {
public:
    // The arena must hold a frame's inputs.
    Trials(LaunchList& launches, const Built& built, const Buffer& arena)
        : launches_(launches), built_(built), arena_(arena) {}

    // Nothing if a chain's results differ from run to run.
    std::optional<Chains> chainsWorthKeeping();

private:
    BoundChain bound(const Chain& chain, const Kernel& kernel) const;
    BoundChain partOf(const Chain& whole, size_t first, size_t end) const;
    void tryAroundDifferences(const Chain& whole, BoundChain rest);
    void keepIfQuicker(const BoundChain& chain);

    Chains keptAnd(const BoundChain& chain) const;
    bool agrees(const BoundChain& chain);
    bool mailsRightly(const BoundChain& chain);
    std::vector<ByteRange> rangesLeftBy(const BoundChain& chain) const;
    Bytes resultsOf(const Chains& chains, const BoundChain& tried);
    double microsecondsOf(const Chains& chains);

    LaunchList& launches_;
    Queue& queue_ = launches_.queue_;
    const Built& built_;
    const Buffer& arena_;
    Chains kept_;
    double keptMicroseconds_ = 0;
    int searches_ = 0;
    bool isRepeatable_ = true;
};

} // namespace cv::ocl4dnn_ext
