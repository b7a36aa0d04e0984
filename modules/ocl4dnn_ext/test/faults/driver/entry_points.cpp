// OpenCL's functions. A test keeps all that the library imports among them.
#include "interception.hpp"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#define FORWARD(function, ...) forward(#function, REAL(function), __VA_ARGS__)

namespace faulty_driver {
namespace {

// Either fails a call or makes it.
template <typename Call>
cl_int attempt(const char* function, const Call& call) {
    const auto lock = lockDriver();
    const cl_int error = injectedError(function);
    return error != CL_SUCCESS ? error : call();
}

// For a call that has taken effect even if it reports a failure.
template <typename Call>
cl_int perform(const char* function, const Call& call) {
    const auto lock = lockDriver();
    const cl_int error = injectedError(function);
    const cl_int status = call();
    return error != CL_SUCCESS ? error : status;
}

template <typename Function, typename... Arguments>
cl_int forward(const char* name, Function function, Arguments... arguments) {
    return attempt(name, [&] { return function(unaliased(arguments)...); });
}

// `make` takes a pointer to its status, and returns the object.
template <typename Make>
auto create(const char* function, const char* kind, cl_int* error, const Make& make, size_t bytes = 0) {
    decltype(make(error)) handle = nullptr;
    const cl_int status = attempt(function, [&] {
        cl_int result = CL_SUCCESS;
        handle = make(&result);
        if (handle)
            enter(handle, kind, bytes);
        return result;
    });
    if (error)
        *error = status;
    return handle;
}

cl_int withEvent(cl_int status, cl_event* event) {
    if (status == CL_SUCCESS && event)
        enter(*event, "event");
    return status;
}

template <typename Call>
cl_int command(const char* function, cl_command_queue queue, cl_bool blocks, cl_event* event, const Call& call) {
    return attempt(function, [&] {
        const bool failsAlone = hasStruck(Failure::FailedKernel) && ledger().calls == settings().failingCall &&
                                ledger().failedFunction == function;
        if (!failsAlone && !hasStruck(Failure::SilentLoss))
            return withEvent(call(), event);
        if (blocks)
            return CL_OUT_OF_RESOURCES;
        const cl_int status = withEvent(REAL(clEnqueueMarkerWithWaitList)(queue, 0, nullptr, event), event);
        if (status == CL_SUCCESS && event)
            objectFor(*event)->hasFailed = true;
        return status;
    });
}

struct Answer {
    size_t room;
    void* destination;
    size_t* needed;

    cl_int bytes(const void* value, size_t count) const {
        if (needed)
            *needed = count;
        if (destination && room < count)
            return CL_INVALID_VALUE;
        if (destination)
            std::memcpy(destination, value, count);
        return CL_SUCCESS;
    }
    cl_int text(const std::string& value) const { return bytes(value.c_str(), value.size() + 1); }
    template <typename Number>
    cl_int number(Number value) const {
        return bytes(&value, sizeof value);
    }
};

std::vector<cl_device_id> realDevices(cl_uint count, const cl_device_id* devices) {
    std::vector<cl_device_id> real(devices, devices + count);
    for (cl_device_id& device : real)
        device = unaliased(device);
    return real;
}

template <typename Make>
cl_program createProgram(const char* function, const std::string& contents, cl_int* error, const Make& make) {
    cl_program program = create(function, "program", error, make);
    if (const auto lock = lockDriver(); program)
        objectFor(program)->contents = contents;
    return program;
}

std::string withEmulatedLanes(std::string options) {
    for (const auto& [from, to] :
         {std::pair("LANES_KHRONOS=", "LANES_EMULATED="), {"CL2.0", "CL1.2"}, {"CL3.0", "CL1.2"}})
        if (const size_t start = options.find(from); start != std::string::npos)
            options.replace(start, std::strlen(from), to);
    return options;
}

cl_int build(cl_program program, const std::vector<cl_device_id>& devices, const std::string& options) {
    static auto& builtPrograms = *new std::map<std::pair<cl_context, std::string>, cl_program>;
    const auto buildAnew = [&] {
        return REAL(clBuildProgram)(program, devices.size(), devices.empty() ? nullptr : devices.data(),
                                    options.c_str(), nullptr, nullptr);
    };
    if (!isReplugged())
        return buildAnew();
    cl_context context = nullptr;
    REAL(clGetProgramInfo)(program, CL_PROGRAM_CONTEXT, sizeof(cl_context), static_cast<void*>(&context), nullptr);
    cl_program& built = builtPrograms[{context, options + objectFor(program)->contents}];
    if (!built) {
        if (const cl_int status = buildAnew(); status != CL_SUCCESS)
            return status;
        REAL(clRetainProgram)(built = program);
    }
    objectFor(program)->built = built;
    return CL_SUCCESS;
}

bool hasRoomFor(size_t bytes) {
    return settings().memoryBytes == 0 ||
           (bytes <= settings().largestAllocation && ledger().liveBytes + bytes <= settings().memoryBytes);
}

} // namespace
} // namespace faulty_driver

using namespace faulty_driver;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

// Devices

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    return FORWARD(clGetPlatformIDs, room, platforms, count);
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids, cl_uint* count) {
    return attempt(__func__, [&] {
        cl_uint found = 0;
        const cl_int status = REAL(clGetDeviceIDs)(platform, type, room, ids, &found);
        std::transform(ids, ids + std::min(room, found), ids, aliasOf);
        if (count)
            *count = found;
        return status;
    });
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void* value, size_t* needed) {
    return attempt(__func__, [&] {
        if (query == CL_PLATFORM_NAME && !settings().platformName.empty())
            return Answer{room, value, needed}.text(settings().platformName);
        return REAL(clGetPlatformInfo)(platform, query, room, value, needed);
    });
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
    return REAL(clGetExtensionFunctionAddressForPlatform)(platform, name);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void* value, size_t* needed) {
    const Answer answer{room, value, needed};
    return attempt(__func__, [&] {
        if (query == CL_DRIVER_VERSION && !settings().version.empty())
            return answer.text(settings().version);
        if (query == CL_DEVICE_VERSION && !settings().openClVersion.empty())
            return answer.text(settings().openClVersion);
        if (query == CL_DEVICE_NAME && !settings().deviceName.empty())
            return answer.text(settings().deviceName);
        if (query == CL_DEVICE_COMPILER_AVAILABLE && settings().compiler == "none")
            return answer.number<cl_bool>(CL_FALSE);
        if (query == CL_DEVICE_TYPE && settings().claimsGpu)
            return answer.number<cl_device_type>(CL_DEVICE_TYPE_GPU);
        if (query == CL_DEVICE_HOST_UNIFIED_MEMORY && (settings().claimsGpu || settings().claimsSharedMemory))
            return answer.number<cl_bool>(settings().claimsSharedMemory);
        if (query == CL_DEVICE_EXTENSIONS && settings().claimsGpu)
            return answer.text("cl_khr_subgroups");
        if (query == CL_DEVICE_GLOBAL_MEM_SIZE && settings().memoryBytes != 0)
            return answer.number<cl_ulong>(settings().memoryBytes);
        if (query == CL_DEVICE_MAX_MEM_ALLOC_SIZE && settings().memoryBytes != 0)
            return answer.number<cl_ulong>(settings().largestAllocation);
        return REAL(clGetDeviceInfo)(unaliased(device), query, room, value, needed);
    });
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* user,
                           cl_int* error) {
    return create(__func__, "context", error, [&](cl_int* status) {
        static auto& contexts = *new std::map<std::vector<cl_device_id>, cl_context>;
        const std::vector<cl_device_id> real = realDevices(count, devices);
        const auto createAnew = [&] {
            return REAL(clCreateContext)(properties, count, real.data(), notify, user, status);
        };
        if (!isReplugged())
            return createAnew();
        cl_context& shared = contexts[real];
        if (!shared)
            shared = createAnew();
        if (shared)
            REAL(clRetainContext)(shared);
        return shared;
    });
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* error) {
    return create(__func__, "queue", error, [&](cl_int* status) {
        return REAL(clCreateCommandQueue)(context, unaliased(device), properties, status);
    });
}

// Buffers

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* error) {
    const auto allocate = [&](cl_int* status) {
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        if (const auto* start = static_cast<const unsigned char*>(host); (flags & CL_MEM_USE_HOST_PTR) != 0)
            ledger().hostMemory.emplace_back(start, start + bytes);
        return hasRoomFor(bytes) ? REAL(clCreateBuffer)(context, flags, bytes, host, status) : nullptr;
    };
    return create(__func__, "buffer", error, allocate, bytes);
}

cl_mem clCreateSubBuffer(cl_mem buffer, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* error) {
    return create(__func__, "buffer", error,
                  [&](cl_int* status) { return REAL(clCreateSubBuffer)(buffer, flags, type, region, status); });
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info query, size_t room, void* value, size_t* needed) {
    return FORWARD(clGetMemObjectInfo, buffer, query, room, value, needed);
}

cl_int clSetMemObjectDestructorCallback(cl_mem buffer, void(CL_CALLBACK* notify)(cl_mem, void*), void* user) {
    return FORWARD(clSetMemObjectDestructorCallback, buffer, notify, user);
}

// Programs and kernels

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                     cl_int* error) {
    if (!settings().compiler.empty()) {
        std::fputs("the mock driver was asked to compile\n", stderr);
        if (error)
            *error = CL_COMPILER_NOT_AVAILABLE;
        return nullptr;
    }
    std::string source;
    for (cl_uint part = 0; part < count; ++part)
        source.append(texts[part], lengths && lengths[part] != 0 ? lengths[part] : std::strlen(texts[part]));
    const std::string& misread = settings().misread;
    for (size_t at = 0; !misread.empty() && (at = source.find(misread, at)) != std::string::npos;
         ++ledger().misreadings)
        source.replace(std::exchange(at, at + settings().misreadAs.size()), misread.size(), settings().misreadAs);
    return createProgram(__func__, source, error, [&](cl_int* status) {
        const char* text = source.c_str();
        return REAL(clCreateProgramWithSource)(context, 1, &text, nullptr, status);
    });
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* error) {
    return createProgram(__func__, {reinterpret_cast<const char*>(binaries[0]), lengths[0]}, error,
                         [&](cl_int* status) {
                             return REAL(clCreateProgramWithBinary)(context, count, realDevices(count, devices).data(),
                                                                    lengths, binaries, statuses, status);
                         });
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* user) {
    static auto& unbuildable = *new std::string;
    auto lock = lockDriver();
    const std::string given = options ? options : "";
    cl_int status = injectedError(__func__);
    if (status == CL_BUILD_PROGRAM_FAILURE)
        unbuildable = given + objectFor(program)->contents;
    if (hasStruck(Failure::BuildFailure) && unbuildable == given + objectFor(program)->contents)
        status = CL_BUILD_PROGRAM_FAILURE;
    if (status == CL_SUCCESS)
        status = build(program, realDevices(count, devices), settings().claimsGpu ? withEmulatedLanes(given) : given);
    if (status == CL_SUCCESS && settings().symptom == "build" && isBroken(program))
        status = CL_BUILD_PROGRAM_FAILURE;
    ledger().builtPrograms += status == CL_SUCCESS ? 1 : 0;
    lock.unlock();
    if (notify)
        notify(program, user);
    return status;
}

cl_int clGetProgramInfo(cl_program program, cl_program_info query, size_t room, void* value, size_t* needed) {
    return FORWARD(clGetProgramInfo, program, query, room, value, needed);
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info query, size_t room,
                             void* value, size_t* needed) {
    return FORWARD(clGetProgramBuildInfo, program, device, query, room, value, needed);
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* error) {
    return create(__func__, "kernel", error,
                  [&](cl_int* status) { return REAL(clCreateKernel)(unaliased(program), name, status); });
}

cl_int clGetKernelInfo(cl_kernel kernel, cl_kernel_info query, size_t room, void* value, size_t* needed) {
    return FORWARD(clGetKernelInfo, kernel, query, room, value, needed);
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query, size_t room,
                                void* value, size_t* needed) {
    return FORWARD(clGetKernelWorkGroupInfo, kernel, device, query, room, value, needed);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
    return attempt(__func__, [&] {
        if (cl_mem buffer = nullptr; value && bytes == sizeof(cl_mem)) {
            std::memcpy(static_cast<void*>(&buffer), value, bytes);
            if (objectFor(buffer))
                objectFor(kernel)->bufferArguments[index] = buffer;
        }
        return REAL(clSetKernelArg)(kernel, index, bytes, value);
    });
}

// Commands

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* waitList,
                              cl_event* event) {
    if (settings().symptom == "crash" && isBroken(kernel))
        std::abort();
    const auto launch = [&] {
        return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, waitList, event);
    };
    return command(__func__, queue, CL_FALSE, event,
                   [&] { return isBroken(kernel) ? miscompute(queue, kernel, launch) : launch(); });
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                            const void* source, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return command(__func__, queue, blocks, event, [&] {
        ledger().copiedBytes += bytes;
        return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, source, waits, waitList, event);
    });
}

cl_int clEnqueueWriteBufferRect(cl_command_queue queue, cl_mem buffer, cl_bool blocks, const size_t* origin,
                                const size_t* hostOrigin, const size_t* region, size_t rowPitch, size_t slicePitch,
                                size_t hostRowPitch, size_t hostSlicePitch, const void* source, cl_uint waits,
                                const cl_event* waitList, cl_event* event) {
    const size_t written[] = {region[0], settings().writesOneRow ? 1 : region[1], region[2]};
    return command(__func__, queue, blocks, event, [&] {
        ledger().copiedBytes += written[0] * written[1] * written[2];
        return REAL(clEnqueueWriteBufferRect)(queue, buffer, blocks, origin, hostOrigin, written, rowPitch, slicePitch,
                                              hostRowPitch, hostSlicePitch, source, waits, waitList, event);
    });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                           void* destination, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return command(__func__, queue, blocks, event, [&] {
        ledger().copiedBytes += bytes;
        return REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, destination, waits, waitList, event);
    });
}

cl_int clEnqueueCopyBuffer(cl_command_queue queue, cl_mem source, cl_mem destination, size_t from, size_t to,
                           size_t bytes, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return command(__func__, queue, CL_FALSE, event, [&] {
        return REAL(clEnqueueCopyBuffer)(queue, source, destination, from, to, bytes, waits, waitList, event);
    });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternBytes,
                           size_t offset, size_t bytes, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return command(__func__, queue, CL_FALSE, event, [&] {
        return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, patternBytes, offset, bytes, waits, waitList, event);
    });
}

cl_int clEnqueueMarkerWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return command(__func__, queue, CL_FALSE, event,
                   [&] { return REAL(clEnqueueMarkerWithWaitList)(queue, waits, waitList, event); });
}

cl_int clEnqueueBarrierWithWaitList(cl_command_queue queue, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return command(__func__, queue, CL_FALSE, event,
                   [&] { return REAL(clEnqueueBarrierWithWaitList)(queue, waits, waitList, event); });
}

// After a silent loss, it maps whatever the buffer last held.
void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint waits, const cl_event* waitList, cl_event* event, cl_int* error) {
    return create(__func__, "mapping", error, [&](cl_int* status) -> void* {
        *status = CL_OUT_OF_RESOURCES;
        if (blocks && hasStruck(Failure::SilentLoss))
            return nullptr;
        void* mapped =
            REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, offset, bytes, waits, waitList, event, status);
        withEvent(*status, event);
        return mapped;
    });
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* mapped, cl_uint waits,
                               const cl_event* waitList, cl_event* event) {
    const auto lock = lockDriver();
    const cl_int error = injectedError(__func__);
    cl_event* wanted = error == CL_SUCCESS ? event : nullptr;
    // The mapping ends regardless, since no caller could do more than try. One may try twice.
    cl_int status = CL_INVALID_VALUE;
    if (objectFor(mapped)) {
        addReferences(mapped, -1);
        status = withEvent(REAL(clEnqueueUnmapMemObject)(queue, buffer, mapped, waits, waitList, wanted), wanted);
    }
    return error != CL_SUCCESS ? error : status;
}

// Waiting

cl_int clFlush(cl_command_queue queue) {
    return FORWARD(clFlush, queue);
}

cl_int clFinish(cl_command_queue queue) {
    const auto lock = lockDriver();
    const cl_int error = injectedError(__func__);
    // A device that is really lost touches no more host memory.
    const cl_int status = error == CL_SUCCESS || hasStruck(Failure::LostDevice) ? REAL(clFinish)(queue) : error;
    return error != CL_SUCCESS ? error : status;
}

cl_int clWaitForEvents(cl_uint count, const cl_event* events) {
    return attempt(__func__, [&] {
        const cl_int status = REAL(clWaitForEvents)(count, events);
        const bool hasFailed =
            std::any_of(events, events + count, [](cl_event each) { return objectFor(each)->hasFailed; });
        return hasFailed || hasStruck(Failure::SilentLoss) ? CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST : status;
    });
}

cl_int clGetEventInfo(cl_event event, cl_event_info query, size_t room, void* value, size_t* needed) {
    return attempt(__func__, [&] {
        if (query == CL_EVENT_COMMAND_EXECUTION_STATUS && hasStruck(Failure::SilentLoss))
            return Answer{room, value, needed}.number<cl_int>(CL_OUT_OF_RESOURCES);
        return REAL(clGetEventInfo)(event, query, room, value, needed);
    });
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, size_t room, void* value, size_t* needed) {
    return attempt(__func__, [&] {
        if (settings().hasStoppedClock)
            return Answer{room, value, needed}.number<cl_ulong>(0);
        return hasStruck(Failure::SilentLoss) ? CL_PROFILING_INFO_NOT_AVAILABLE
                                              : REAL(clGetEventProfilingInfo)(event, query, room, value, needed);
    });
}

// References

#define COUNT_REFERENCES(Kind, Handle)                                                                                 \
    cl_int clRetain##Kind(Handle handle) {                                                                             \
        return attempt(__func__, [&] {                                                                                 \
            addReferences(handle, 1);                                                                                  \
            return REAL(clRetain##Kind)(handle);                                                                       \
        });                                                                                                            \
    }                                                                                                                  \
    cl_int clRelease##Kind(Handle handle) {                                                                            \
        return perform(__func__, [&] {                                                                                 \
            addReferences(handle, -1);                                                                                 \
            return REAL(clRelease##Kind)(handle);                                                                      \
        });                                                                                                            \
    }

COUNT_REFERENCES(Context, cl_context)
COUNT_REFERENCES(CommandQueue, cl_command_queue)
COUNT_REFERENCES(MemObject, cl_mem)
COUNT_REFERENCES(Program, cl_program)
COUNT_REFERENCES(Kernel, cl_kernel)
COUNT_REFERENCES(Event, cl_event)

// Root devices are not counted.
cl_int clRetainDevice(cl_device_id device) {
    return FORWARD(clRetainDevice, device);
}

cl_int clReleaseDevice(cl_device_id device) {
    return FORWARD(clReleaseDevice, device);
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
