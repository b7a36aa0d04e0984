// Makes a Device: from a driver, from a profile, or from a driver under a profile's limits.
#include "open_device.hpp"

#include "common/error.hpp"
#include "matrix_units.hpp"

#include <algorithm>
#include <list>

namespace cv::ocl4dnn_ext {
namespace {

// From cl_nv_device_attribute_query, cl_amd_device_attribute_query and cl_intel_required_subgroup_size.
constexpr cl_device_info nvidiaMajor = 0x4000;
constexpr cl_device_info nvidiaMinor = 0x4001;
constexpr cl_device_info nvidiaWarpSize = 0x4003;
constexpr cl_device_info amdWavefrontWidth = 0x4043;
constexpr cl_device_info intelSubgroupSizes = 0x4108;

int optionalNumber(const cl::Device& device, cl_device_info name) {
    cl_uint value = 0;
    return clGetDeviceInfo(device(), name, sizeof value, &value, nullptr) == CL_SUCCESS ? static_cast<int>(value) : 0;
}

} // namespace

DriverReport reportOf(const cl::Device& device) {
    const cl_device_type type = device.getInfo<CL_DEVICE_TYPE>();
    DriverReport report;
    report.platform = trimmed(cl::Platform(device.getInfo<CL_DEVICE_PLATFORM>()).getInfo<CL_PLATFORM_NAME>());
    report.name = trimmed(device.getInfo<CL_DEVICE_NAME>());
    report.driverVersion = trimmed(device.getInfo<CL_DRIVER_VERSION>());
    report.openClVersion = trimmed(device.getInfo<CL_DEVICE_VERSION>());
    report.extensions = trimmed(device.getInfo<CL_DEVICE_EXTENSIONS>());
    report.kind = type & CL_DEVICE_TYPE_CPU   ? DeviceKind::Cpu
                  : type & CL_DEVICE_TYPE_GPU ? DeviceKind::Gpu
                                              : DeviceKind::Accelerator;
    report.isAlsoGpu = report.kind == DeviceKind::Cpu && (type & CL_DEVICE_TYPE_GPU) != 0;
    report.vendor = trimmed(device.getInfo<CL_DEVICE_VENDOR>());
    report.computeUnits = static_cast<int>(device.getInfo<CL_DEVICE_MAX_COMPUTE_UNITS>());
    report.megahertz = static_cast<int>(device.getInfo<CL_DEVICE_MAX_CLOCK_FREQUENCY>());
    report.largestGroup =
        std::min(device.getInfo<CL_DEVICE_MAX_WORK_GROUP_SIZE>(), device.getInfo<CL_DEVICE_MAX_WORK_ITEM_SIZES>()[0]);
    report.localBytes = device.getInfo<CL_DEVICE_LOCAL_MEM_SIZE>();
    report.largestAllocation = device.getInfo<CL_DEVICE_MAX_MEM_ALLOC_SIZE>();
    report.memoryBytes = device.getInfo<CL_DEVICE_GLOBAL_MEM_SIZE>();
    report.sharesHostMemory = optionalNumber(device, CL_DEVICE_HOST_UNIFIED_MEMORY) != 0;
    report.nativeVectorWidth = static_cast<int>(device.getInfo<CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT>());
    if (report.hasExtension("cl_nv_device_attribute_query")) {
        report.computeCapability = 10 * optionalNumber(device, nvidiaMajor) + optionalNumber(device, nvidiaMinor);
        report.subgroupWidth = optionalNumber(device, nvidiaWarpSize);
    } else if (report.hasExtension("cl_amd_device_attribute_query")) {
        report.subgroupWidth = optionalNumber(device, amdWavefrontWidth);
    } else if (report.hasExtension("cl_intel_required_subgroup_size")) {
        std::vector<size_t> sizes;
        device.getInfo(intelSubgroupSizes, &sizes);
        report.smallestSubgroup = sizes.empty() ? 0 : static_cast<int>(*std::min_element(sizes.begin(), sizes.end()));
    }
    return report;
}

namespace {

std::unique_ptr<Device::State> stateFrom(const DriverReport& report) {
    auto state = std::make_unique<Device::State>();
    state->identity = identityOf(report);
    state->traits = traitsOf(report);
    state->extensions = " " + report.extensions + " ";
    state->subgroupWidth = subgroupWidthOf(report);
    // PoCL compiles every kernel a second time to hand out a binary, and keeps a cache of its own.
    state->cachesOwnPrograms = report.platform.find("Portable Computing Language") != std::string::npos;
    // In Mesa 22.3, rusticl's clFinish does not wait for what an earlier clFlush sent.
    state->forgetsFlushedCommands = report.platform == "rusticl";
    // Oclgrind takes a buffer for uninitialized unless the host's last write covered all of it.
    state->forgetsPartialWrites = report.name == "Oclgrind Simulator";
    // On NVIDIA's driver a kernel's fault ends the context, so launches need no events, which would slow them.
    state->failsAllLaterCommands = report.platform == "NVIDIA CUDA";
#ifdef __linux__
    // There a flush only costs time. On Windows, drivers hold commands back to send them in batches.
    state->startsWritesAtOnce = report.platform == "NVIDIA CUDA";
#endif
    // It also pins a buffer that lies in the program's own memory, which others may copy.
    state->pinsGivenMemory = report.platform == "NVIDIA CUDA";
    state->subgroupLanguage = report.openClVersion.find("OpenCL 3.") != std::string::npos ? "CL3.0" : "CL2.0";
    return state;
}

} // namespace

std::unique_ptr<Device::State> openDevice(const cl::Device& device, cl_context shared) {
    std::unique_ptr<Device::State> state = stateFrom(reportOf(device));
    state->device = device;
    state->context = shared ? cl::Context(shared, true) : cl::Context(device);
    state->queue = cl::CommandQueue(state->context, device);
    return state;
}

void limitTo(const Profile& profile, Device::State& state) {
    const DeviceTraits own = state.traits;
    DeviceTraits& traits = state.traits = traitsOf(profile.report);
    if (own.largestGroup < traits.largestGroup || own.localBytes < traits.localBytes)
        logWarning(state.identity.name + " has smaller work-groups or less local memory than the profile " +
                   profile.name + ", so some of its kernels may differ");
    traits.largestGroup = std::min(traits.largestGroup, own.largestGroup);
    traits.localBytes = std::min(traits.localBytes, own.localBytes);
    traits.largestAllocation = std::min(traits.largestAllocation, own.largestAllocation);
    traits.memoryBytes = std::min(traits.memoryBytes, own.memoryBytes);
    traits.sharesHostMemory = traits.sharesHostMemory && own.sharesHostMemory;
    traits.matrixInstruction.isEmulated = !includes(own.matrixInstruction.kind, traits.matrixInstruction.kind);
    // The name keys all that is stored, so the device's own tuning and verdicts stay apart.
    state.identity.name += " as " + profile.name;
    if (!state.identity.sharedName.empty())
        state.identity.sharedName += " as " + profile.name;
    state.identity.architecture = identityOf(profile.report).architecture;
    state.identity.profile = profile.name;
}

Device& absentDevice(const Profile& profile) {
    static std::mutex mutex;
    static auto& registry = *new std::map<std::string, std::unique_ptr<Device>>;
    const std::lock_guard lock(mutex);
    std::unique_ptr<Device>& device = registry[profile.name];
    if (!device) {
        std::unique_ptr<Device::State> state = stateFrom(profile.report);
        state->identity = {profile.card + " (profile " + profile.name + ")", state->identity.architecture, "",
                           profile.name};
        device = std::make_unique<Device>(std::move(state));
    }
    return *device;
}

Device& absentDevice(const DriverReport& report) {
    static std::mutex mutex;
    static auto& registry = *new std::list<Device>;
    std::unique_ptr<Device::State> state = stateFrom(report);
    state->identity.driver.clear();
    const std::lock_guard lock(mutex);
    return registry.emplace_back(std::move(state));
}

} // namespace cv::ocl4dnn_ext
