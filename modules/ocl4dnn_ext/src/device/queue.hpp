#pragma once

#include "host_buffer.hpp"

namespace cv::ocl4dnn_ext {

// In microseconds from some moment.
struct Interval {
    double start = 0;
    double end = 0;
};

// Some bytes of a buffer.
struct BufferPart {
    Buffer buffer;
    size_t offset = 0;
    size_t bytes = 0;
};

// An in-order queue for one thread at a time. Nothing waits but finish(); host memory must outlast its command.
class Queue {
public:
    enum class Timing { Off, On };

    explicit Queue(const Device& device, Timing timing = Timing::Off);

    void write(const Buffer& buffer, size_t offset, size_t bytes, const void* source);
    // Writes the bytes from `first` to `end` of some rows, which lie `pitch` apart on both sides. The buffer's first is
    // at `offset`, a multiple of the pitch.
    void writeColumns(const Buffer& buffer, size_t offset, size_t rows, size_t pitch, size_t first, size_t end,
                      const void* source);
    // Has the device start on the writes so far, with a flush if the driver needs one.
    void startWrites();
    void read(const Buffer& buffer, size_t offset, size_t bytes, void* destination);
    void copy(const BufferPart& source, const Buffer& destination, size_t offset);
    // `offset` and `bytes` are multiples of four.
    void fill(const Buffer& buffer, size_t offset, size_t bytes, std::uint32_t word);
    // Gives the host these bytes, where they lie, to read and write; and gives them back.
    void map(const HostBuffer& buffer, size_t offset, size_t bytes);
    void unmap(const HostBuffer& buffer, size_t offset);
    void launch(const Kernel& kernel);
    void flush();
    void finish();
    // Whether a command that has run shows that all earlier ones succeeded.
    bool stopsAtAFailure() const;
    // As finish(), for when something has already failed.
    void drain() noexcept;

    // These need Timing::On. The second finishes, and says when each timed launch since its last call ran.
    void launchTimed(const Kernel& kernel);
    std::vector<Interval> takeIntervals();

private:
    struct State;
    template <typename Calls>
    void enqueue(const Calls& calls);

    std::shared_ptr<State> state_;
};

} // namespace cv::ocl4dnn_ext
