#include "queue.hpp"

#include "opencl.hpp"

namespace cv::ocl4dnn_ext {
namespace {

// Those of a kernel's first launch and its last.
struct Events {
    cl::Event first, last;
};

} // namespace

struct Queue::State {
    cl::CommandQueue queue;
    std::vector<Events> launches;
    bool mayFlush = true;
    bool startsWritesAtOnce = false;
    bool watchesEveryCommand = true;
    // Of the commands whose failure finish() must notice.
    std::vector<cl::Event> watched;

    cl::Event* event(bool isNeeded = false) {
        return isNeeded || watchesEveryCommand ? &watched.emplace_back() : nullptr;
    }

    void launch(const Kernel& kernel, bool needsEvents) {
        const Kernel::Handle& handle = *kernel.handle;
        const int count = kernel.repeats * kernel.parts;
        for (int number = 0; number < count; ++number) {
            const size_t part = number % kernel.parts;
            const size_t first = handle.workGroups * part / kernel.parts * handle.groupSize;
            const size_t end = handle.workGroups * (part + 1) / kernel.parts * handle.groupSize;
            queue.enqueueNDRangeKernel(
                handle.kernel, number == 0 ? cl::NullRange : cl::NDRange(first + number / kernel.parts), end - first,
                handle.groupSize, nullptr, event(needsEvents && (number == 0 || number + 1 == count)));
            // Or the driver may send the parts to the device as one batch.
            if (kernel.parts > 1 && mayFlush)
                queue.flush();
        }
    }
};

// An exception is about to free the host memory that earlier commands use, so they must end first.
template <typename Calls>
void Queue::enqueue(const Calls& calls) {
    try {
        calls(state_->queue);
    } catch (const cl::Error& error) {
        drain();
        throw errorFrom(error);
    }
}

Queue::Queue(const Device& device, Timing timing) : state_(std::make_shared<State>()) {
    const cl_command_queue_properties properties = timing == Timing::On ? CL_QUEUE_PROFILING_ENABLE : 0;
    withOpenCl([&] { state_->queue = cl::CommandQueue(device.state().context, device.state().device, properties); });
    state_->mayFlush = !device.state().forgetsFlushedCommands;
    state_->startsWritesAtOnce = device.state().startsWritesAtOnce;
    state_->watchesEveryCommand = !device.state().failsAllLaterCommands;
}

void Queue::write(const Buffer& buffer, size_t offset, size_t bytes, const void* source) {
    enqueue([&](auto& queue) {
        queue.enqueueWriteBuffer(buffer.handle->buffer, CL_FALSE, offset, bytes, source, nullptr, state_->event());
    });
}

void Queue::writeColumns(const Buffer& buffer, size_t offset, size_t rows, size_t pitch, size_t first, size_t end,
                         const void* source) {
    using Triple = cl::array<size_t, 3>;
    enqueue([&](auto& queue) {
        queue.enqueueWriteBufferRect(buffer.handle->buffer, CL_FALSE, Triple{first, offset / pitch, 0}, Triple{},
                                     Triple{end - first, rows, 1}, pitch, 0, pitch, 0,
                                     static_cast<const char*>(source) + first, nullptr, state_->event());
    });
}

void Queue::startWrites() {
    if (!state_->startsWritesAtOnce)
        flush();
}

void Queue::read(const Buffer& buffer, size_t offset, size_t bytes, void* destination) {
    enqueue([&](auto& queue) {
        queue.enqueueReadBuffer(buffer.handle->buffer, CL_FALSE, offset, bytes, destination, nullptr,
                                state_->event(true));
    });
}

void Queue::copy(const BufferPart& source, const Buffer& destination, size_t offset) {
    enqueue([&](auto& queue) {
        queue.enqueueCopyBuffer(source.buffer.handle->buffer, destination.handle->buffer, source.offset, offset,
                                source.bytes, nullptr, state_->event());
    });
}

void Queue::fill(const Buffer& buffer, size_t offset, size_t bytes, std::uint32_t word) {
    enqueue([&](auto& queue) {
        queue.enqueueFillBuffer(buffer.handle->buffer, word, offset, bytes, nullptr, state_->event());
    });
}

void Queue::map(const HostBuffer& buffer, size_t offset, size_t bytes) {
    enqueue([&](auto& queue) {
        if (queue.enqueueMapBuffer(buffer.buffer.handle->buffer, CL_FALSE, CL_MAP_READ | CL_MAP_WRITE, offset, bytes,
                                   nullptr, state_->event(true)) != buffer.memory.get() + offset)
            throw cl::Error(CL_MAP_FAILURE, "mapping a buffer in place");
    });
}

void Queue::unmap(const HostBuffer& buffer, size_t offset) {
    enqueue(
        [&](auto& queue) { queue.enqueueUnmapMemObject(buffer.buffer.handle->buffer, buffer.memory.get() + offset); });
}

void Queue::launch(const Kernel& kernel) {
    enqueue([&](auto& /*queue*/) { state_->launch(kernel, false); });
}

void Queue::launchTimed(const Kernel& kernel) {
    enqueue([&](auto& /*queue*/) {
        const size_t first = state_->watched.size();
        state_->launch(kernel, true);
        state_->launches.push_back({state_->watched[first], state_->watched.back()});
    });
}

void Queue::flush() {
    if (state_->mayFlush)
        enqueue([](auto& queue) { queue.flush(); });
}

// clFinish may succeed although the commands have failed, and the host would then take stale data for new.
void Queue::finish() {
    enqueue([&](auto& queue) {
        queue.finish();
        if (!state_->watched.empty())
            cl::Event::waitForEvents(state_->watched);
        state_->watched.clear();
    });
}

bool Queue::stopsAtAFailure() const {
    return !state_->watchesEveryCommand;
}

void Queue::drain() noexcept {
    clFinish(state_->queue());
    state_->watched.clear();
    state_->launches.clear();
}

std::vector<Interval> Queue::takeIntervals() {
    std::vector<Interval> intervals;
    finish();
    enqueue([&](auto& /*queue*/) {
        cl_ulong origin = 0;
        const auto since = [&](cl_ulong nanoseconds) { return static_cast<double>(nanoseconds - origin) / 1e3; };
        for (const Events& launch : state_->launches) {
            const cl_ulong start = launch.first.getProfilingInfo<CL_PROFILING_COMMAND_START>();
            origin = intervals.empty() ? start : origin;
            intervals.push_back({since(start), since(launch.last.getProfilingInfo<CL_PROFILING_COMMAND_END>())});
        }
    });
    state_->launches.clear();
    return intervals;
}

} // namespace cv::ocl4dnn_ext
