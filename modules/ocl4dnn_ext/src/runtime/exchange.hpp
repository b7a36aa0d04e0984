// An arena, and the way in which inputs reach it and results leave it.
#pragma once

#include "mailbox.hpp"
#include "plan.hpp"

namespace cv::ocl4dnn_ext {

// In bytes from the arena's start.
struct ByteRange {
    size_t offset = 0;
    size_t bytes = 0;
};

// The same bytes as whole words, in order and with no overlap.
std::vector<ByteRange> merged(std::vector<ByteRange> ranges);
// The same bytes but for those in the hole.
std::vector<ByteRange> without(const std::vector<ByteRange>& ranges, ByteRange hole);

struct ArenaLayout {
    size_t bytes = 0;
    size_t resultBytes = 0;
    std::vector<ByteRange> inputs;
};

// The arena is the device's at first, and from each handOver() to the next takeBack(). Neither waits.
class Exchange {
public:
    virtual ~Exchange() = default;

    virtual const Buffer& arena() const = 0;
    // Takes the layout of another plan that fits, and leaves the arena to the device. Refuses while any of the arena is
    // held.
    virtual bool rearrange(const ArenaLayout& layout) = 0;
    // Readies an arena that is the device's for the next handOver(). It may wait.
    virtual void prepare() {}
    // These two as a Plan's.
    virtual void settle() {}
    virtual void sendAhead(size_t /*index*/, const float* /*values*/, size_t /*firstByte*/, size_t /*endByte*/) {}
    // With no feeds, the inputs stay as they were.
    virtual void handOver(const std::vector<Feed>& feeds) = 0;
    // The results start with the status word, and the host needs only `resultBytes` of them.
    virtual void takeBack(size_t resultBytes) = 0;
    // As takeBack() when the results are not wanted.
    virtual void abandon() {}

    // Waits for what takeBack() asked for, and for the launches that compute it.
    virtual void awaitResults() = 0;
    // The arena's first bytes, once they have come. These two are as a Plan's.
    virtual std::shared_ptr<unsigned char> results() const = 0;
    virtual std::shared_ptr<float> inputMemory(size_t /*index*/) const { return nullptr; }
    // Leaves results that are still held to their holders. False if that takes the whole arena.
    virtual bool releaseResults() = 0;
};

// Copies across the bus, or else maps an arena that lies in the host's memory. `queue` and `mailbox` must outlive it.
std::unique_ptr<Exchange> makeExchange(Target& target, Queue& queue, Mailbox& mailbox, const ArenaLayout& layout);

} // namespace cv::ocl4dnn_ext
