// The OpenCL side of device.hpp.
#pragma once

#include "common/recently_used.hpp"
#include "device.hpp"

#define CL_HPP_ENABLE_EXCEPTIONS
#define CL_HPP_MINIMUM_OPENCL_VERSION 120
#define CL_HPP_TARGET_OPENCL_VERSION 120
#include <CL/opencl.hpp>

#include <condition_variable>
#include <map>
#include <mutex>
#include <set>

namespace cv::ocl4dnn_ext {

struct Buffer::Handle {
    cl::Buffer buffer;
};

struct Kernel::Handle {
    cl::Kernel kernel;
    size_t workGroups = 0;
    size_t groupSize = 0;
    std::vector<Buffer> buffers; // OpenCL does not keep a kernel's arguments alive
    std::vector<cl_uint> arenaArguments;
};

struct Device::State {
    cl::Device device;
    cl::Context context;
    cl::CommandQueue queue;
    DeviceIdentity identity;
    DeviceTraits traits;
    std::string extensions;
    int subgroupWidth = 0;
    std::string subgroupLanguage; // the option that makes Khronos' subgroup functions visible
    bool cachesOwnPrograms = false;
    bool forgetsFlushedCommands = false;
    bool forgetsPartialWrites = false;
    bool failsAllLaterCommands = false;
    bool startsWritesAtOnce = false;
    bool pinsGivenMemory = false;
    bool hasCompiler = true;

    std::mutex programMutex;
    std::set<std::string> programsInTheMaking;
    std::condition_variable programIsMade;
    RecentlyUsed<cl::Program> programs{256}; // a kernel keeps its own alive
    std::mutex bufferMutex;
    std::map<std::string, std::pair<std::weak_ptr<Buffer::Handle>, size_t>> sharedBuffers;
    std::set<std::string> buffersInTheMaking;
    std::condition_variable bufferIsMade;
    std::mutex poolMutex;
    std::weak_ptr<PinnedPool> pinnedPool;
    std::weak_ptr<Crew> crew;
};

// Asks the driver about a device, and creates its context unless one is given.
std::unique_ptr<Device::State> openDevice(const cl::Device& device, cl_context shared);

DeviceError errorFrom(const cl::Error& error);

// Runs `calls`, turning the bindings' exceptions into ours.
template <typename Calls>
auto withOpenCl(const Calls& calls) {
    try {
        return calls();
    } catch (const cl::Error& error) {
        throw errorFrom(error);
    }
}

// Drivers pad their strings with spaces and nulls.
inline std::string trimmed(const std::string& text) {
    const std::string padding(" \0", 2);
    const size_t first = text.find_first_not_of(padding);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(padding) - first + 1);
}

} // namespace cv::ocl4dnn_ext
