#include "exchange.hpp"

#include "common/error.hpp"
#include "common/platform.hpp"
#include "device/host_buffer.hpp"

#include <algorithm>
#include <cstring>
#include <map>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

class CopyingExchange : public Exchange {
public:
    CopyingExchange(Device& device, Queue& queue, Mailbox& mailbox, const ArenaLayout& layout)
        : device_(device), queue_(queue), mailbox_(mailbox), arena_(device.allocate(layout.bytes)), layout_(layout) {}

    const Buffer& arena() const override { return arena_; }

    bool rearrange(const ArenaLayout& layout) override {
        if (layout.resultBytes > pinnedBytes_)
            results_.reset();
        layout_ = layout;
        sentBytes_.clear();
        return true;
    }

    void settle() override { mailbox_.open(); }

    void sendAhead(size_t index, const float* values, size_t firstByte, size_t endByte) override {
        const ByteRange& input = layout_.inputs.at(index);
        const bool follows = std::exchange(sentBytes_[index], 0) == firstByte || firstByte == 0;
        if (!follows || endByte > input.bytes)
            return;
        queue_.write(arena_, input.offset + firstByte, endByte - firstByte,
                     reinterpret_cast<const char*>(values) + firstByte);
        queue_.startWrites();
        sentBytes_[index] = endByte;
    }

    void handOver(const std::vector<Feed>& feeds) override {
        mailbox_.clear();
        std::map<size_t, size_t> sent = std::exchange(sentBytes_, {});
        for (size_t index = 0; index < feeds.size(); ++index) {
            if (feeds[index].wasSentAhead && sent[index] == layout_.inputs[index].bytes)
                continue;
            if (feeds[index].values)
                queue_.write(arena_, layout_.inputs[index].offset, layout_.inputs[index].bytes, feeds[index].values);
            else
                feeds[index].toDevice(queue_, arena_, layout_.inputs[index].offset);
        }
    }

    void takeBack(size_t resultBytes) override {
        if (!results_)
            results_ = device_.allocatePinned(pinnedBytes_ = layout_.resultBytes);
        mailedBytes_ = mailbox_.send(arena_, resultBytes) ? resultBytes : 0;
        if (mailedBytes_ == 0)
            queue_.read(arena_, 0, resultBytes, results_.get());
    }

    void awaitResults() override {
        const size_t bytes = std::exchange(mailedBytes_, 0);
        if (bytes == 0 || !queue_.stopsAtAFailure() || !mailbox_.seesDelivery())
            queue_.finish();
        if (bytes > 0 && !mailbox_.receive(results_.get(), bytes)) {
            queue_.read(arena_, 0, bytes, results_.get());
            queue_.finish();
            logWarningOnce("small results are read from now on, since the host did not see a kernel deliver them");
        }
    }

    std::shared_ptr<unsigned char> results() const override { return results_; }

    bool releaseResults() override {
        if (results_.use_count() > 1)
            results_.reset();
        return true;
    }

private:
    Device& device_;
    Queue& queue_;
    Mailbox& mailbox_;
    Buffer arena_;
    ArenaLayout layout_;
    std::map<size_t, size_t> sentBytes_; // by input
    size_t pinnedBytes_ = 0;
    size_t mailedBytes_ = 0;
    std::shared_ptr<unsigned char> results_;
};

std::vector<ByteRange> mappedRangesOf(const ArenaLayout& layout) {
    std::vector<ByteRange> ranges = layout.inputs;
    ranges.push_back({0, layout.resultBytes});
    return ranges;
}

// Only the inputs and the results are mapped, so a driver that copies after all copies no more than the other would.
class MappingExchange : public Exchange {
public:
    MappingExchange(const Device& device, Queue& queue, const ArenaLayout& layout)
        : queue_(queue), arena_(allocateInHostMemory(device, layout.bytes)), ranges_(mappedRangesOf(layout)) {}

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
        // Whoever still holds a result should not keep the whole arena in memory.
        if (resultLoan_.use_count() > 1 && inputLoan_.use_count() == 1)
            discardPages(arena_.memory.get() + ranges_.back().bytes, arena_.buffer.bytes - ranges_.back().bytes);
    }

    const Buffer& arena() const override { return arena_.buffer; }

    bool rearrange(const ArenaLayout& layout) override {
        if (isHeld())
            return false;
        unmap();
        ranges_ = mappedRangesOf(layout);
        return true;
    }

    void prepare() override {
        map();
        queue_.finish();
    }

    void handOver(const std::vector<Feed>& feeds) override {
        for (size_t index = 0; index < feeds.size(); ++index)
            if (float* input = inputMemory(index).get(); feeds[index].values && feeds[index].values != input)
                std::memcpy(input, feeds[index].values, ranges_[index].bytes);
        unmap();
        for (size_t index = 0; index < feeds.size(); ++index)
            if (!feeds[index].values)
                feeds[index].toDevice(queue_, arena_.buffer, ranges_[index].offset);
    }

    void takeBack(size_t /*resultBytes*/) override { map(); }
    void abandon() override { map(); }
    void awaitResults() override { queue_.finish(); }

    std::shared_ptr<unsigned char> results() const override { return {resultLoan_, arena_.memory.get()}; }
    bool releaseResults() override { return !isHeld(); }

    std::shared_ptr<float> inputMemory(size_t index) const override {
        return {inputLoan_, reinterpret_cast<float*>(arena_.memory.get() + ranges_[index].offset)};
    }

private:
    bool isHeld() const { return inputLoan_.use_count() > 1 || resultLoan_.use_count() > 1; }

    void map() {
        for (; mapped_ < ranges_.size(); ++mapped_)
            queue_.map(arena_, ranges_[mapped_].offset, ranges_[mapped_].bytes);
    }

    void unmap() {
        while (mapped_ > 0)
            queue_.unmap(arena_, ranges_[--mapped_].offset);
    }

    Queue& queue_;
    HostBuffer arena_;
    // These count the holders of inputMemory() and of results(), apart from the driver.
    std::shared_ptr<void> inputLoan_ = std::make_shared<std::shared_ptr<unsigned char>>(arena_.memory);
    std::shared_ptr<void> resultLoan_ = std::make_shared<std::shared_ptr<unsigned char>>(arena_.memory);
    std::vector<ByteRange> ranges_; // the inputs, then the results
    size_t mapped_ = 0;
};

} // namespace

std::vector<ByteRange> merged(std::vector<ByteRange> ranges) {
    constexpr size_t word = 4;
    std::sort(ranges.begin(), ranges.end(), [](const ByteRange& a, const ByteRange& b) { return a.offset < b.offset; });
    std::vector<ByteRange> whole;
    for (const ByteRange& range : ranges) {
        if (whole.empty() || range.offset >= whole.back().offset + whole.back().bytes)
            whole.push_back({range.offset / word * word});
        ByteRange& last = whole.back();
        last.bytes = std::max(last.bytes, roundUp(range.offset + range.bytes, word) - last.offset);
    }
    return whole;
}

std::vector<ByteRange> without(const std::vector<ByteRange>& ranges, ByteRange hole) {
    std::vector<ByteRange> rest;
    const auto keep = [&](size_t first, size_t end) {
        if (first < end)
            rest.push_back({first, end - first});
    };
    for (const ByteRange& range : ranges) {
        keep(range.offset, std::min(range.offset + range.bytes, hole.offset));
        keep(std::max(range.offset, hole.offset + hole.bytes), range.offset + range.bytes);
    }
    return rest;
}

std::unique_ptr<Exchange> makeExchange(Target& target, Queue& queue, Mailbox& mailbox, const ArenaLayout& layout) {
    if (target.traits.sharesHostMemory)
        return std::make_unique<MappingExchange>(target.device, queue, layout);
    return std::make_unique<CopyingExchange>(target.device, queue, mailbox, layout);
}

} // namespace cv::ocl4dnn_ext
