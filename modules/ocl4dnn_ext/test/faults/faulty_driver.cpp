#include "faulty_driver.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <dlfcn.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <cstring>
#include <vector>

#define REAL(function) reinterpret_cast<decltype(&(function))>(fromLoader(#function))

namespace faulty_driver {
namespace {

void* fromLoader(const char* function) {
    static void* const loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
    return dlsym(loader, function);
}

std::string variable(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

struct Object {
    std::string maker;
    size_t bytes = 0;
    int references = 1;
    std::map<cl_uint, cl_mem> bufferArguments; // of a kernel
};

std::map<void*, Object>& objects() {
    static auto& all = *new std::map<void*, Object>;
    return all;
}

void enter(void* handle, const char* maker, size_t bytes = 0) {
    objects()[handle] = {maker, bytes};
    ++ledger().liveObjects[maker];
    ledger().liveBytes += bytes;
    ledger().peakBytes = std::max(ledger().peakBytes, ledger().liveBytes);
}

void addReferences(void* handle, int change) {
    const auto object = objects().find(handle);
    if (object == objects().end())
        return;
    object->second.references += change;
    if (object->second.references == 0) {
        --ledger().liveObjects[object->second.maker];
        ledger().liveBytes -= object->second.bytes;
        objects().erase(object);
    }
}

bool isDeviceLost() {
    return settings().failure == Failure::LostDevice && !ledger().failedFunction.empty();
}

// Counts a call, and either fails it or makes it.
template <typename Call>
cl_int attempt(const char* function, const Call& call, cl_int usualError = CL_OUT_OF_RESOURCES) {
    if (++ledger().calls == settings().failingCall)
        ledger().failedFunction = function;
    else if (!isDeviceLost())
        return call();
    if (isDeviceLost())
        return CL_OUT_OF_RESOURCES;
    return settings().failure == Failure::OutOfMemory ? CL_OUT_OF_HOST_MEMORY : usualError;
}

template <typename Function, typename... Arguments>
auto create(const char* name, Function function, cl_int* error, Arguments... arguments) {
    decltype(function(arguments..., error)) handle = nullptr;
    const cl_int status = attempt(name, [&] {
        cl_int result = CL_SUCCESS;
        handle = function(arguments..., &result);
        return result;
    });
    if (handle)
        enter(handle, name);
    if (error)
        *error = status;
    return handle;
}

cl_int answer(const void* value, size_t bytes, size_t room, void* destination, size_t* needed) {
    if (needed)
        *needed = bytes;
    if (destination && room < bytes)
        return CL_INVALID_VALUE;
    if (destination)
        std::memcpy(destination, value, bytes);
    return CL_SUCCESS;
}

template <typename Query, typename Handle>
bool isBroken(Query query, Handle handle, cl_uint nameQuery) {
    const std::string& ending = settings().brokenKernel;
    char text[256] = {};
    if (ending.empty() || query(handle, nameQuery, sizeof text - 1, text, nullptr) != CL_SUCCESS)
        return false;
    const std::string name = text;
    return ending == "*" || name.substr(name.size() - std::min(name.size(), ending.size())) == ending;
}

std::vector<float> contentsOf(cl_command_queue queue, cl_mem buffer) {
    std::vector<float> values(objects().at(buffer).bytes / sizeof(float));
    const auto read = REAL(clEnqueueReadBuffer);
    read(queue, buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data(), 0, nullptr, nullptr);
    return values;
}

bool haveSameBits(const void* a, const void* b) {
    return std::memcmp(a, b, sizeof(float)) == 0;
}

// Spoils whatever the launch writes, so it needs no knowledge of the kernel's source.
template <typename Launch>
cl_int miscompute(cl_command_queue queue, cl_kernel kernel, const Launch& launch) {
    std::map<cl_mem, std::vector<float>> before;
    for (const auto& [index, buffer] : objects().at(kernel).bufferArguments)
        before[buffer] = contentsOf(queue, buffer);
    const cl_int status = launch();
    for (const auto& [buffer, earlier] : before) {
        std::vector<float> values = contentsOf(queue, buffer);
        for (size_t index = 0; index < values.size(); ++index)
            // Integers, such as counts of boxes, read as subnormal floats. They are left, lest later kernels crash.
            if (!haveSameBits(&values[index], &earlier[index]) && std::isnormal(values[index]))
                values[index] = settings().symptom == "nan" ? NAN : values[index] * 1.01F;
        const auto write = REAL(clEnqueueWriteBuffer);
        write(queue, buffer, CL_TRUE, 0, values.size() * sizeof(float), values.data(), 0, nullptr, nullptr);
    }
    return status;
}

bool hasRoomFor(size_t bytes) {
    return settings().memoryBytes == 0 ||
           (bytes <= settings().largestAllocation && ledger().liveBytes + bytes <= settings().memoryBytes);
}

} // namespace

Settings& settings() {
    static auto& current = *new Settings{variable("FAULTY_KERNEL"), variable("FAULTY_SYMPTOM"),
                                         variable("FAULTY_PLATFORM_NAME"), variable("FAULTY_VERSION")};
    return current;
}

Ledger& ledger() {
    static auto& current = *new Ledger;
    return current;
}

} // namespace faulty_driver

using namespace faulty_driver;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
    return attempt(__func__, [&] { return REAL(clGetPlatformIDs)(room, platforms, count); });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* ids, cl_uint* count) {
    return attempt(__func__, [&] { return REAL(clGetDeviceIDs)(platform, type, room, ids, count); });
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info query, size_t room, void* value, size_t* needed) {
    return attempt(__func__, [&] {
        if (const std::string& name = settings().platformName; query == CL_PLATFORM_NAME && !name.empty())
            return answer(name.c_str(), name.size() + 1, room, value, needed);
        return REAL(clGetPlatformInfo)(platform, query, room, value, needed);
    });
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void* value, size_t* needed) {
    const auto number = [&](cl_ulong claim) { return answer(&claim, sizeof claim, room, value, needed); };
    return attempt(__func__, [&] {
        if (const std::string& version = settings().version; query == CL_DRIVER_VERSION && !version.empty())
            return answer(version.c_str(), version.size() + 1, room, value, needed);
        if (query == CL_DEVICE_TYPE && settings().claimsGpu)
            return number(CL_DEVICE_TYPE_GPU);
        if (query == CL_DEVICE_GLOBAL_MEM_SIZE && settings().memoryBytes != 0)
            return number(settings().memoryBytes);
        if (query == CL_DEVICE_MAX_MEM_ALLOC_SIZE && settings().memoryBytes != 0)
            return number(settings().largestAllocation);
        return REAL(clGetDeviceInfo)(device, query, room, value, needed);
    });
}

cl_context clCreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                           void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* user,
                           cl_int* error) {
    return create(__func__, REAL(clCreateContext), error, properties, count, devices, notify, user);
}

cl_command_queue clCreateCommandQueue(cl_context context, cl_device_id device, cl_command_queue_properties properties,
                                      cl_int* error) {
    return create(__func__, REAL(clCreateCommandQueue), error, context, device, properties);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t bytes, void* host, cl_int* error) {
    cl_mem buffer = nullptr;
    const auto allocate = [&] {
        cl_int result = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        if (hasRoomFor(bytes))
            buffer = REAL(clCreateBuffer)(context, flags, bytes, host, &result);
        return result;
    };
    const cl_int status = attempt(__func__, allocate, CL_MEM_OBJECT_ALLOCATION_FAILURE);
    if (buffer)
        enter(buffer, __func__, bytes);
    if (error)
        *error = status;
    return buffer;
}

cl_program clCreateProgramWithSource(cl_context context, cl_uint count, const char** texts, const size_t* lengths,
                                     cl_int* error) {
    return create(__func__, REAL(clCreateProgramWithSource), error, context, count, texts, lengths);
}

cl_program clCreateProgramWithBinary(cl_context context, cl_uint count, const cl_device_id* devices,
                                     const size_t* lengths, const unsigned char** binaries, cl_int* statuses,
                                     cl_int* error) {
    return create(__func__, REAL(clCreateProgramWithBinary), error, context, count, devices, lengths, binaries,
                  statuses);
}

cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                      void(CL_CALLBACK* notify)(cl_program, void*), void* user) {
    const auto build = [&] {
        const cl_int status = REAL(clBuildProgram)(program, count, devices, options, notify, user);
        const bool fails =
            settings().symptom == "build" && isBroken(REAL(clGetProgramInfo), program, CL_PROGRAM_KERNEL_NAMES);
        return fails ? CL_BUILD_PROGRAM_FAILURE : status;
    };
    return attempt(__func__, build, CL_BUILD_PROGRAM_FAILURE);
}

cl_int clGetProgramInfo(cl_program program, cl_program_info query, size_t room, void* value, size_t* needed) {
    return attempt(__func__, [&] { return REAL(clGetProgramInfo)(program, query, room, value, needed); });
}

cl_int clGetProgramBuildInfo(cl_program program, cl_device_id device, cl_program_build_info query, size_t room,
                             void* value, size_t* needed) {
    return attempt(__func__, [&] { return REAL(clGetProgramBuildInfo)(program, device, query, room, value, needed); });
}

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* error) {
    return create(__func__, REAL(clCreateKernel), error, program, name);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t bytes, const void* value) {
    if (cl_mem buffer = nullptr; value && bytes == sizeof(cl_mem)) {
        std::memcpy(static_cast<void*>(&buffer), value, bytes);
        if (objects().count(buffer) != 0)
            objects().at(kernel).bufferArguments[index] = buffer;
    }
    return attempt(__func__, [&] { return REAL(clSetKernelArg)(kernel, index, bytes, value); });
}

cl_int clEnqueueNDRangeKernel(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                              const size_t* global, const size_t* local, cl_uint waits, const cl_event* waitList,
                              cl_event* event) {
    const auto launch = [&] {
        return REAL(clEnqueueNDRangeKernel)(queue, kernel, dimensions, offset, global, local, waits, waitList, event);
    };
    const cl_int status = attempt(__func__, [&] {
        return isBroken(REAL(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME) ? miscompute(queue, kernel, launch)
                                                                                : launch();
    });
    if (status == CL_SUCCESS && event)
        enter(*event, __func__);
    return status;
}

cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                            const void* source, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return attempt(__func__, [&] {
        return REAL(clEnqueueWriteBuffer)(queue, buffer, blocks, offset, bytes, source, waits, waitList, event);
    });
}

cl_int clEnqueueReadBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t offset, size_t bytes,
                           void* destination, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return attempt(__func__, [&] {
        return REAL(clEnqueueReadBuffer)(queue, buffer, blocks, offset, bytes, destination, waits, waitList, event);
    });
}

cl_int clEnqueueFillBuffer(cl_command_queue queue, cl_mem buffer, const void* pattern, size_t patternBytes,
                           size_t offset, size_t bytes, cl_uint waits, const cl_event* waitList, cl_event* event) {
    return attempt(__func__, [&] {
        return REAL(clEnqueueFillBuffer)(queue, buffer, pattern, patternBytes, offset, bytes, waits, waitList, event);
    });
}

void* clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags, size_t offset,
                         size_t bytes, cl_uint waits, const cl_event* waitList, cl_event* event, cl_int* error) {
    return create(__func__, REAL(clEnqueueMapBuffer), error, queue, buffer, blocks, flags, offset, bytes, waits,
                  waitList, event);
}

cl_int clEnqueueUnmapMemObject(cl_command_queue queue, cl_mem buffer, void* mapped, cl_uint waits,
                               const cl_event* waitList, cl_event* event) {
    addReferences(mapped, -1);
    return attempt(__func__,
                   [&] { return REAL(clEnqueueUnmapMemObject)(queue, buffer, mapped, waits, waitList, event); });
}

cl_int clFlush(cl_command_queue queue) {
    return attempt(__func__, [&] { return REAL(clFlush)(queue); });
}

cl_int clFinish(cl_command_queue queue) {
    const cl_int status = attempt(__func__, [&] { return REAL(clFinish)(queue); });
    // A device that is really lost touches no more host memory.
    if (isDeviceLost())
        REAL(clFinish)(queue);
    return status;
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info query, size_t room, void* value, size_t* needed) {
    return attempt(__func__, [&] { return REAL(clGetEventProfilingInfo)(event, query, room, value, needed); });
}

#define COUNT_REFERENCES(Kind, Handle)                                                                                 \
    cl_int clRetain##Kind(Handle handle) {                                                                             \
        addReferences(handle, 1);                                                                                      \
        return REAL(clRetain##Kind)(handle);                                                                           \
    }                                                                                                                  \
    cl_int clRelease##Kind(Handle handle) {                                                                            \
        addReferences(handle, -1);                                                                                     \
        return REAL(clRelease##Kind)(handle);                                                                          \
    }

COUNT_REFERENCES(Context, cl_context)
COUNT_REFERENCES(CommandQueue, cl_command_queue)
COUNT_REFERENCES(MemObject, cl_mem)
COUNT_REFERENCES(Program, cl_program)
COUNT_REFERENCES(Kernel, cl_kernel)
COUNT_REFERENCES(Event, cl_event)

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
