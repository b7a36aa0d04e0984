// A plan's launches. Once it has run a few frames, another thread builds a program that runs small ones as chains. A
// chain takes their place only if it gives the same bits, and only if the whole frame is then quicker.
#pragma once

#include "compiler/chain_plan.hpp"
#include "compiler/target.hpp"
#include "exchange.hpp"

namespace cv::ocl4dnn_ext {

class LaunchList {
public:
    // All must outlive this.
    LaunchList(Target& target, Queue& queue, Mailbox& mailbox) : target_(target), queue_(queue), mailbox_(mailbox) {}

    // Binds the recipe's launches behind the others. All that they write for later ones lies in `written`.
    void add(const Recipe& recipe, const Buffer& arena, const std::vector<ByteRange>& written);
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
        size_t end = 0;
    };
    struct Built;
    using Chains = std::vector<BoundChain>;

    void startBuilding(const Buffer& arena, size_t resultBytes);
    void adopt(const Buffer& arena);
    void launch(const Chains& chains, size_t end);
    Bytes resultsOf(const Chains& chains, const BoundChain& tried, const Buffer& arena);
    bool mailsRightly(const Chains& chains, const Buffer& arena);
    double microsecondsOf(const Chains& chains, const Buffer& arena, size_t mailedBytes);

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
    std::string whyUnchained_;
};

} // namespace cv::ocl4dnn_ext
