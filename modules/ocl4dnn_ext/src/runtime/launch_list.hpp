// A plan's launches. Once it has run a few frames, another thread builds a program that runs small ones as chains.
// Those that pass chain_trials.hpp take their place.
#pragma once

#include "compiler/chain_plan.hpp"
#include "compiler/target.hpp"
#include "exchange.hpp"

namespace cv::ocl4dnn_ext {

class LaunchList {
public:
    // All must outlive this.
    LaunchList(Target& target, Queue& queue, Mailbox& mailbox) : target_(target), queue_(queue), mailbox_(mailbox) {}

    // Binds the recipe's launches behind the others. All that they write for later ones lies in `written`, and their
    // scratch starts at the byte `scratchStart`.
    void add(const Recipe& recipe, const Buffer& arena, const std::vector<ByteRange>& written, size_t scratchStart);
    size_t size() const { return kernels_.size(); }
    const Kernel& operator[](size_t index) const { return kernels_[index]; }
    void moveTo(const Buffer& arena);

    // The arena must hold the frame's inputs, with which new chains are tried first. A chain that ends the frame
    // also mails the results.
    void launchFrame(const Buffer& arena, size_t resultBytes);
    // Builds and tries the chains now, on the same terms.
    void settle(const Buffer& arena, size_t resultBytes);
    // Launches those in [first, end), each by itself.
    void launchSeparately(size_t first, size_t end);

    bool hasChains() const { return !chains_.empty(); }
    int savedLaunches() const;
    // Of the chains' own copies of weights.
    size_t pooledBytes() const { return hasChains() ? pooledBytes_ : 0; }
    // For after a frame that failed, which may have left the chains' counters anywhere.
    void resetChains();
    void dropChains(const std::string& reason);
    // Empty unless chains were tried and failed.
    const std::string& whyUnchained() const { return whyUnchained_; }

private:
    struct BoundChain {
        size_t first = 0;
        size_t end = 0;
        int savedLaunches = 0;
        size_t mailedBytes = 0;
        Kernel kernel;
    };
    // What a launch's recipe leaves for later ones, once all its launches before `end` have run.
    struct Written {
        std::vector<ByteRange> ranges;
        ByteRange scratch;
        size_t end = 0;
    };
    // What the other thread leaves.
    struct Built {
        ChainPlan plan;
        size_t mailedBytes = 0;
        std::vector<Kernel> kernels;
        std::string fault;
    };
    class Trials;
    using Chains = std::vector<BoundChain>;

    void startBuilding(const Buffer& arena, size_t resultBytes);
    void adopt(const Buffer& arena);
    void launch(const Chains& chains, size_t end);

    Target& target_;
    Queue& queue_;
    Mailbox& mailbox_;
    std::vector<Kernel> kernels_;
    std::vector<Link> links_; // until the chains are planned
    std::vector<Written> written_;
    int frames_ = 0;
    std::shared_future<void> building_;
    std::shared_ptr<Built> built_;
    Buffer counters_;
    Chains chains_;
    size_t pooledBytes_ = 0;
    std::string whyUnchained_;
};

} // namespace cv::ocl4dnn_ext
