#include "pinned_memory.hpp"

#include "common/errands.hpp"
#include "common/platform.hpp"
#include "common/side_by_side.hpp"
#include "opencl.hpp"

#include <new>

namespace cv::ocl4dnn_ext {
namespace {

using Memory = std::shared_ptr<unsigned char>;

constexpr size_t largePage = 2 << 20;

// Most of the time that a driver takes to pin new memory goes to faulting its pages in, on one thread.
Memory residentMemory(size_t bytes) {
    constexpr size_t page = 4096;
    const Memory memory(static_cast<unsigned char*>(operator new (bytes, std::align_val_t{largePage})),
                        [](unsigned char* start) { operator delete (start, std::align_val_t{largePage}); });
    preferLargePages(memory.get(), bytes);
    sideBySide(bytes / largePage, 1, [&](size_t piece) {
        for (size_t offset = piece * largePage; offset < (piece + 1) * largePage; offset += page)
            memory.get()[offset] = 0;
    });
    return memory;
}

// A buffer that lies in the memory pins it, and is never used. Meanwhile the caller goes on, to fill it and to plan.
Memory pinnedInPlace(const Device::State& state, size_t bytes) {
    // In the order in which each outlasts the next.
    struct Parts {
        Memory memory;
        cl::Buffer buffer;
        Errands pinning;
    };
    const auto parts = std::make_shared<Parts>();
    parts->memory = residentMemory(bytes);
    // If that fails, the memory is only slower.
    const std::shared_future<void> pinning = std::async([&state, bytes, &own = *parts] {
        own.buffer = cl::Buffer(state.context, CL_MEM_USE_HOST_PTR, bytes, own.memory.get());
    });
    parts->pinning.add(pinning);
    awaitBeforeExit(pinning);
    return {parts, parts->memory.get()};
}

Memory mappedBuffer(const Device::State& state, size_t bytes) {
    const auto buffer = std::make_shared<cl::Buffer>(state.context, CL_MEM_ALLOC_HOST_PTR, bytes);
    void* memory = state.queue.enqueueMapBuffer(*buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    return {static_cast<unsigned char*>(memory), [buffer, queue = state.queue()](unsigned char* mapped) {
                clEnqueueUnmapMemObject(queue, buffer->get(), mapped, 0, nullptr, nullptr);
                clFinish(queue);
            }};
}

} // namespace

Memory newPinnedMemory(const Device& device, size_t bytes) {
    const Device::State& state = device.state();
    if (state.pinsGivenMemory && bytes >= 2 * largePage)
        return pinnedInPlace(state, (bytes + largePage - 1) / largePage * largePage);
    try {
        if (!state.traits.isCpu)
            return mappedBuffer(state, bytes);
    } catch (const cl::Error&) { // NOLINT(bugprone-empty-catch): ordinary memory is only slower.
    }
    return {new unsigned char[bytes], std::default_delete<unsigned char[]>()};
}

} // namespace cv::ocl4dnn_ext
