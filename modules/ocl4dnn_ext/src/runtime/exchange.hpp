// A plan's arena, and the way in which inputs reach it and results leave it.
#pragma once

#include "compiler/memory_plan.hpp"
#include "plan.hpp"

namespace cv::ocl4dnn_ext {

// In bytes from the arena's start.
struct ByteRange {
    size_t offset = 0;
    size_t bytes = 0;
};

// The arena is the device's at first, and from each handOver() to the next takeBack(). Neither waits.
class Exchange {
public:
    virtual ~Exchange() = default;

    virtual const Buffer& arena() const = 0;
    // With no feeds, the inputs stay as they were.
    virtual void handOver(const std::vector<Feed>& feeds) = 0;
    virtual void takeBack() = 0;
    // As takeBack() when the results are not wanted.
    virtual void abandon() {}

    // The arena's first bytes, once the queue has finished. These three are as a Plan's.
    virtual std::shared_ptr<unsigned char> results() const = 0;
    virtual void releaseResults() {}
    virtual std::shared_ptr<float> inputMemory(size_t /*index*/) const { return nullptr; }
};

// Copies across the bus, or else maps an arena that lies in the host's memory. `queue` must outlive it.
std::unique_ptr<Exchange> makeExchange(Target& target, Queue& queue, const MemoryPlan& memory,
                                       std::vector<ByteRange> inputs);

} // namespace cv::ocl4dnn_ext
