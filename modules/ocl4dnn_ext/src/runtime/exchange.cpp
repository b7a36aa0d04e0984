#include "exchange.hpp"

#include "device/host_buffer.hpp"

#include <cstring>

namespace cv::ocl4dnn_ext {
namespace {

class CopyingExchange : public Exchange {
public:
    CopyingExchange(Device& device, Queue& queue, const MemoryPlan& memory, std::vector<ByteRange> inputs)
        : device_(device), queue_(queue), arena_(device.allocate(memory.arenaBytes)), resultBytes_(memory.resultBytes),
          inputs_(std::move(inputs)) {}

    const Buffer& arena() const override { return arena_; }

    void handOver(const std::vector<Feed>& feeds) override {
        for (size_t index = 0; index < feeds.size(); ++index) {
            if (feeds[index].values)
                queue_.write(arena_, inputs_[index].offset, inputs_[index].bytes, feeds[index].values);
            else
                feeds[index].toDevice(queue_, arena_, inputs_[index].offset);
        }
    }

    void takeBack() override {
        if (!results_)
            results_ = device_.allocatePinned(resultBytes_);
        queue_.read(arena_, 0, resultBytes_, results_.get());
    }

    std::shared_ptr<unsigned char> results() const override { return results_; }

    void releaseResults() override {
        if (results_.use_count() > 1)
            results_.reset();
    }

private:
    Device& device_;
    Queue& queue_;
    Buffer arena_;
    size_t resultBytes_;
    std::vector<ByteRange> inputs_;
    std::shared_ptr<unsigned char> results_;
};

// Only the inputs and the results are mapped, so a driver that copies after all copies no more than the other would.
class MappingExchange : public Exchange {
public:
    MappingExchange(const Device& device, Queue& queue, const MemoryPlan& memory, std::vector<ByteRange> inputs)
        : queue_(queue), arena_(allocateInHostMemory(device, memory.arenaBytes)), ranges_(std::move(inputs)) {
        ranges_.push_back({0, memory.resultBytes});
    }

    MappingExchange(const MappingExchange&) = delete;
    MappingExchange& operator=(const MappingExchange&) = delete;

    ~MappingExchange() override {
        while (mapped_ > 0) {
            try {
                unmap();
            } catch (const DeviceError&) { // NOLINT(bugprone-empty-catch): the buffer is about to go.
            }
        }
        queue_.drain();
    }

    const Buffer& arena() const override { return arena_.buffer; }

    void handOver(const std::vector<Feed>& feeds) override {
        for (size_t index = 0; index < feeds.size(); ++index)
            if (float* input = inputMemory(index).get(); feeds[index].values && feeds[index].values != input)
                std::memcpy(input, feeds[index].values, ranges_[index].bytes);
        unmap();
        for (size_t index = 0; index < feeds.size(); ++index)
            if (!feeds[index].values)
                feeds[index].toDevice(queue_, arena_.buffer, ranges_[index].offset);
    }

    void takeBack() override {
        for (; mapped_ < ranges_.size(); ++mapped_)
            queue_.map(arena_, ranges_[mapped_].offset, ranges_[mapped_].bytes);
    }

    void abandon() override { takeBack(); }

    // With no owner, since the next frame cannot leave these bytes to a holder.
    std::shared_ptr<unsigned char> results() const override { return {std::shared_ptr<void>(), arena_.memory.get()}; }

    std::shared_ptr<float> inputMemory(size_t index) const override {
        return {arena_.memory, reinterpret_cast<float*>(arena_.memory.get() + ranges_[index].offset)};
    }

private:
    void unmap() {
        while (mapped_ > 0)
            queue_.unmap(arena_, ranges_[--mapped_].offset);
    }

    Queue& queue_;
    HostBuffer arena_;
    std::vector<ByteRange> ranges_; // the inputs, then the results
    size_t mapped_ = 0;
};

} // namespace

std::unique_ptr<Exchange> makeExchange(Target& target, Queue& queue, const MemoryPlan& memory,
                                       std::vector<ByteRange> inputs) {
    if (target.traits.sharesHostMemory)
        return std::make_unique<MappingExchange>(target.device, queue, memory, std::move(inputs));
    return std::make_unique<CopyingExchange>(target.device, queue, memory, std::move(inputs));
}

} // namespace cv::ocl4dnn_ext
