#include "pinned_memory.hpp"

#include "common/crew.hpp"
#include "common/errands.hpp"
#include "common/platform.hpp"
#include "opencl.hpp"

#include <new>

namespace cv::ocl4dnn_ext {
namespace {

using Memory = std::shared_ptr<unsigned char>;

constexpr size_t largePage = 2 << 20;

// Most of the time that a driver takes to pin new memory goes to faulting its pages in, on one thread.
Memory residentMemory(size_t bytes, Crew& crew) {
    constexpr size_t page = 4096;
    const Memory memory(static_cast<unsigned char*>(operator new (bytes, std::align_val_t{largePage})),
                        [](unsigned char* start) { operator delete (start, std::align_val_t{largePage}); });
    preferLargePages(memory.get(), bytes);
    crew.forEach(bytes / largePage, 1, [&](size_t piece) {
        for (size_t offset = piece * largePage; offset < (piece + 1) * largePage; offset += page)
            memory.get()[offset] = 0;
    });
    return memory;
}

// A buffer that lies in the memory pins it, and is never used. Meanwhile the caller goes on, to fill it and to plan.
Memory pinnedInPlace(const Device::State& state, size_t bytes, Crew& crew) {
    // In the order in which each outlasts the next.
    struct Parts {
        Memory memory;
        cl::Buffer buffer;
        Errands pinning;
    };
    const auto parts = std::make_shared<Parts>();
    parts->memory = residentMemory(bytes, crew);
    // If that fails, the memory is only slower.
    const std::shared_future<void> pinning = std::async([&state, bytes, &own = *parts] {
        own.buffer = cl::Buffer(state.context, CL_MEM_USE_HOST_PTR, bytes, own.memory.get());
    });
    parts->pinning.add(pinning);
    awaitBeforeExit(pinning);
    return {parts, parts->memory.get()};
}

Memory mapped(const Device::State& state, cl::Buffer given, size_t bytes) {
    // Unlike the buffer, this can be copied with no call that may fail.
    const auto buffer = std::make_shared<cl::Buffer>(std::move(given));
    void* memory = state.queue.enqueueMapBuffer(*buffer, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes);
    return {static_cast<unsigned char*>(memory), [buffer, queue = state.queue()](unsigned char* start) {
                clEnqueueUnmapMemObject(queue, buffer->get(), start, 0, nullptr, nullptr);
                clFinish(queue);
            }};
}

// NVIDIA's kernels would work on a copy of any other buffer.
cl::Buffer nvidiaHostBuffer(const Device::State& state, size_t bytes) {
    using Create = cl_mem(CL_API_CALL*)(cl_context, cl_mem_flags, cl_bitfield, size_t, void*, cl_int*);
    constexpr cl_bitfield locatedOnHost = 1;
    cl_platform_id platform = nullptr;
    state.device.getInfo(CL_DEVICE_PLATFORM, &platform);
    const auto create =
        reinterpret_cast<Create>(clGetExtensionFunctionAddressForPlatform(platform, "clCreateBufferNV"));
    return cl::Buffer(create ? create(state.context(), CL_MEM_READ_WRITE, locatedOnHost, bytes, nullptr, nullptr)
                             : nullptr);
}

} // namespace

HostBuffer newMappedBuffer(const Device& device, size_t bytes) {
    const Device::State& state = device.state();
    return withOpenCl([&]() -> HostBuffer {
        cl::Buffer buffer;
        if (device.hasExtension("cl_nv_create_buffer"))
            buffer = nvidiaHostBuffer(state, bytes);
        else if (state.device.getInfo<CL_DEVICE_TYPE>() == CL_DEVICE_TYPE_CPU)
            buffer = cl::Buffer(state.context, CL_MEM_ALLOC_HOST_PTR, bytes);
        if (!buffer())
            return {};
        return {{std::make_shared<Buffer::Handle>(Buffer::Handle{buffer}), bytes}, mapped(state, buffer, bytes)};
    });
}

Memory newPinnedMemory(const Device& device, size_t bytes) {
    const Device::State& state = device.state();
    if (state.pinsGivenMemory && bytes >= 2 * largePage)
        return pinnedInPlace(state, (bytes + largePage - 1) / largePage * largePage, *device.crew());
    try {
        if (!state.traits.isCpu)
            return mapped(state, cl::Buffer(state.context, CL_MEM_ALLOC_HOST_PTR, bytes), bytes);
    } catch (const cl::Error&) { // NOLINT(bugprone-empty-catch): ordinary memory is only slower.
    }
    return {new unsigned char[bytes], std::default_delete<unsigned char[]>()};
}

} // namespace cv::ocl4dnn_ext
