#include "queue.hpp"

#include "opencl.hpp"

namespace cv::ocl4dnn_ext {

struct Queue::State {
    cl::CommandQueue queue;
    bool isTimed = false;
    std::vector<cl::Event> launches;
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
    state_->isTimed = timing == Timing::On;
    const cl_command_queue_properties properties = state_->isTimed ? CL_QUEUE_PROFILING_ENABLE : 0;
    withOpenCl([&] { state_->queue = cl::CommandQueue(device.state().context, device.state().device, properties); });
}

void Queue::write(const Buffer& buffer, size_t offset, size_t bytes, const void* source) {
    enqueue([&](auto& queue) { queue.enqueueWriteBuffer(buffer.handle->buffer, CL_FALSE, offset, bytes, source); });
}

void Queue::read(const Buffer& buffer, size_t offset, size_t bytes, void* destination) {
    enqueue([&](auto& queue) { queue.enqueueReadBuffer(buffer.handle->buffer, CL_FALSE, offset, bytes, destination); });
}

void Queue::fill(const Buffer& buffer, size_t offset, size_t bytes, std::uint32_t word) {
    enqueue([&](auto& queue) { queue.enqueueFillBuffer(buffer.handle->buffer, word, offset, bytes); });
}

void Queue::launch(const Kernel& kernel) {
    const Kernel::Handle& handle = *kernel.handle;
    enqueue([&](auto& queue) {
        queue.enqueueNDRangeKernel(handle.kernel, cl::NullRange, handle.workGroups * handle.groupSize, handle.groupSize,
                                   nullptr, state_->isTimed ? &state_->launches.emplace_back() : nullptr);
    });
}

void Queue::flush() {
    enqueue([](auto& queue) { queue.flush(); });
}

void Queue::finish() {
    enqueue([](auto& queue) { queue.finish(); });
}

void Queue::drain() noexcept {
    clFinish(state_->queue());
    state_->launches.clear();
}

std::vector<double> Queue::takeMicroseconds() {
    std::vector<double> microseconds;
    enqueue([&](auto& queue) {
        queue.finish();
        for (const cl::Event& launch : state_->launches) {
            const cl_ulong start = launch.getProfilingInfo<CL_PROFILING_COMMAND_START>();
            microseconds.push_back(static_cast<double>(launch.getProfilingInfo<CL_PROFILING_COMMAND_END>() - start) /
                                   1e3);
        }
    });
    state_->launches.clear();
    return microseconds;
}

} // namespace cv::ocl4dnn_ext
