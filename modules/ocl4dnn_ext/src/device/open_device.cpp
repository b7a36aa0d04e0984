// What a driver says about its device, and each driver's quirks.
#include "opencl.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

// From cl_nv_device_attribute_query and cl_amd_device_attribute_query.
constexpr cl_device_info nvidiaMajor = 0x4000;
constexpr cl_device_info nvidiaMinor = 0x4001;
constexpr cl_device_info nvidiaWarpSize = 0x4003;
constexpr cl_device_info amdWavefrontWidth = 0x4043;

int optionalNumber(const cl::Device& device, cl_device_info name) {
    cl_uint value = 0;
    return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS ? static_cast<int>(value) : 0;
}

bool contains(const std::string& text, const char* part) {
    return text.find(part) != std::string::npos;
}

DeviceTraits traitsOf(const cl::Device& device) {
    DeviceTraits traits;
    traits.isCpu = (device.getInfo<CL_DEVICE_TYPE>() & CL_DEVICE_TYPE_CPU) != 0;
    traits.computeUnits = std::max(1, static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>()));
    // Emulators report a clock of nothing.
    traits.megahertz = std::max(300, static_cast<int>(device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>()));
    traits.largestGroup = static_cast<int>(std::min<size_t>(
        {device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(), device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0], 1024}));
    traits.localBytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
    traits.largestAllocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    traits.memoryBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    traits.sharesHostMemory = optionalNumber(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    if (traits.isCpu) {
        const auto native = device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>();
        traits.vectorWidth = native >= 16 ? 16 : native >= 8 ? 8 : 4;
        traits.multiplyAddsPerCycle = 2 * traits.vectorWidth;
    }
    return traits;
}

void applyVendorFacts(Device::State& state, const std::string& platform) {
    if (contains(state.extensions, " cl_nv_device_attribute_query ")) {
        const int generation =
            10 * optionalNumber(state.device, nvidiaMajor) + optionalNumber(state.device, nvidiaMinor);
        state.identity.architecture = "sm_" + std::to_string(generation);
        state.laneWidth = optionalNumber(state.device, nvidiaWarpSize);
        state.traits.multiplyAddsPerCycle = generation == 60 || (generation >= 70 && generation <= 80) ? 64 : 128;
    } else if (contains(state.extensions, " cl_amd_device_attribute_query ")) {
        // ROCm names a device by its architecture and features, as in "gfx900:xnack-".
        state.identity.architecture = state.identity.name.substr(0, state.identity.name.find(':'));
        state.laneWidth = optionalNumber(state.device, amdWavefrontWidth);
    } else if (!state.traits.isCpu && contains(state.extensions, " cl_intel_")) {
        // Intel counts execution units, eight of which share local memory as other vendors' compute units do.
        state.traits.computeUnits = std::max(1, state.traits.computeUnits / 8);
    }
    // PoCL compiles every kernel a second time to hand out a binary, and keeps a cache of its own.
    state.cachesOwnPrograms = contains(platform, "Portable Computing Language");
    state.subgroupLanguage = contains(state.device.getInfo<CL_DEVICE_VERSION>(), "OpenCL 3.") ? "CL3.0" : "CL2.0";
}

} // namespace

std::unique_ptr<Device::State> openDevice(const cl::Device& device) {
    auto state = std::make_unique<Device::State>();
    const cl::Platform platform(device.getInfo<CL_DEVICE_PLATFORM>());
    state->device = device;
    state->context = cl::Context(device);
    state->queue = cl::CommandQueue(state->context, device);
    state->identity.name = trimmed(device.getInfo<CL_DEVICE_NAME>());
    const std::string platformName = trimmed(platform.getInfo<CL_PLATFORM_NAME>());
    state->identity.driver = platformName + " " + trimmed(device.getInfo<CL_DRIVER_VERSION>());
    state->traits = traitsOf(device);
    state->extensions = " " + trimmed(device.getInfo<CL_DEVICE_EXTENSIONS>()) + " ";
    applyVendorFacts(*state, platformName);
    return state;
}

} // namespace cv::ocl4dnn_ext
