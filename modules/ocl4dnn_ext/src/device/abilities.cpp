#include "abilities.hpp"

#include "common/error.hpp"
#include "matrix_units.hpp"
#include "profiles.hpp"
#include "queue.hpp"
#include "second_chance.hpp"
#include "warpgroups.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

namespace cv::ocl4dnn_ext {
namespace {

ProgramSource subgroupProbe(const Subgroups& subgroups) {
    return {"probe_subgroups", definesFor(subgroups).add({{"GROUP_SIZE", subgroups.width}})};
}

ProgramSource matrixProbe(const DeviceTraits& traits) {
    const MatrixInstruction& instruction = traits.matrixInstruction;
    const bool triesLocalMemory = instruction.kind == MatrixKind::Ampere && !instruction.isEmulated;
    const int localBytes = triesLocalMemory ? static_cast<int>(traits.localBytes) : 16 * instruction.lanes;
    return {"probe_matrix",
            Defines{{"LOCAL_BYTES", localBytes}, {"GROUP_SIZE", instruction.lanes}}.add(matrixDefinesFor(traits))};
}

ProgramSource warpgroupProbe(const DeviceTraits& traits) {
    const Defines defines{{"LOCAL_BYTES", static_cast<int>(warpgroupLocalBytes)},
                          {"WARPGROUP_COLUMNS", 32},
                          {"GROUP_SIZE", warpgroupSize}};
    return {"probe_warpgroups", matrixDefinesFor(traits).add(defines)};
}

// Which saves a cold start one program.
bool matrixProbeCoversSubgroups(const DeviceTraits& traits) {
    const Subgroups probed = matrixSubgroupsOf(traits);
    return traits.hasMatrixUnits && probed.variant == traits.subgroups.variant &&
           probed.width == traits.subgroups.width;
}

bool givesOnes(Device& device, const ProgramStore& cache, const ProgramSource& probe) {
    constexpr size_t mostThatAProbeReads = 1024;
    std::vector<float> values(mostThatAProbeReads);
    std::iota(values.begin(), values.end(), 0.0F);
    const Buffer buffer = device.allocate(values.size() * sizeof(float));
    const Kernel kernel = device.makeKernel(probe, cache, 1, {buffer});
    Queue queue(device);
    queue.write(buffer, 0, buffer.bytes, values.data());
    queue.launch(kernel);
    queue.read(buffer, 0, buffer.bytes, values.data());
    queue.finish();
    return std::all_of(values.begin(), values.begin() + probe.defines["GROUP_SIZE"],
                       [](float value) { return value == 1; });
}

// If the device cannot even fill a buffer, a probe's failure says nothing about its abilities.
void requireWorking(Device& device) {
    const Buffer buffer = device.allocate(sizeof(float));
    float value = 0;
    Queue queue(device);
    queue.fill(buffer, 0, buffer.bytes, 0);
    queue.read(buffer, 0, buffer.bytes, &value);
    queue.finish();
}

bool passes(Device& device, const ProgramStore& cache, const ProgramSource& probe) {
    // A profile is taken at its word.
    if (device.identity().isAbsent())
        return true;
    try {
        return withSecondChance([&] { return givesOnes(device, cache, probe); });
    } catch (const DeviceError&) {
        requireWorking(device);
        return false;
    }
}

DeviceTraits withProbedMatrixUnits(Device& device, const ProgramStore& cache, DeviceTraits traits) {
    const SubgroupVariant variant = matrixSubgroupsOf(traits).variant;
    if (variant == SubgroupVariant::None)
        return traits;
    // This probe covers the others, which saves a cold start one program.
    traits.hasWarpgroups = traits.matrixInstruction.runsInWarpgroups && passes(device, cache, warpgroupProbe(traits));
    traits.hasMatrixUnits = traits.hasWarpgroups;
    // NVIDIA's driver reports 48 KB of local memory, yet runs kernels that use twice as much. Only a probe on
    // the card itself can show that.
    if (variant == SubgroupVariant::Nvidia && traits.matrixInstruction.kind == MatrixKind::Ampere &&
        device.identity().profile.empty()) {
        DeviceTraits roomier = traits;
        roomier.localBytes = 96 << 10;
        roomier.hasMatrixUnits = traits.hasMatrixUnits || passes(device, cache, matrixProbe(roomier));
        if (roomier.hasMatrixUnits)
            traits = roomier;
    }
    traits.hasMatrixUnits = traits.hasMatrixUnits || passes(device, cache, matrixProbe(traits));
    return traits;
}

std::vector<Subgroups> advertisedSubgroups(const Device& device) {
    const bool declaresWidth = device.hasExtension("cl_intel_required_subgroup_size");
    // Every Intel GPU runs 16 lanes well, and a work-group of 16 is one subgroup wherever they are wider.
    const int width = device.reportedSubgroupWidth() > 0 ? device.reportedSubgroupWidth() : 16;
    std::vector<Subgroups> plausible;
    const auto consider = [&](const char* extension, SubgroupVariant variant) {
        if (device.hasExtension(extension))
            plausible.push_back({variant, width, declaresWidth});
    };
    consider("cl_intel_subgroups", SubgroupVariant::Intel);
    consider("cl_nv_device_attribute_query", SubgroupVariant::Nvidia);
    if (!device.reportedTraits().lacksVendorBuiltIns)
        consider("cl_amd_device_attribute_query", SubgroupVariant::Amd);
    consider("cl_khr_subgroup_shuffle", SubgroupVariant::KhronosShuffle);
    consider("cl_khr_subgroups", SubgroupVariant::Khronos);
    return plausible;
}

} // namespace

std::vector<Subgroups> plausibleSubgroups(const Device& device) {
    const std::string& profile = device.identity().profile;
    if (profile.empty())
        return advertisedSubgroups(device);
    const std::vector<Subgroups> wanted = advertisedSubgroups(absentDevice(profileNamed(profile)));
    if (wanted.empty())
        return {};
    // The profile's width in the device's own version, or else emulated.
    const int width = wanted.front().width;
    std::vector<Subgroups> plausible;
    if (device.reportedSubgroupWidth() == 0 || device.reportedSubgroupWidth() == width)
        for (const Subgroups& own : advertisedSubgroups(device))
            plausible.push_back({own.variant, width, own.declaresWidth});
    plausible.push_back({SubgroupVariant::Emulated, width});
    return plausible;
}

bool subgroupsWork(Device& device, const ProgramStore& cache, const Subgroups& subgroups) {
    return passes(device, cache, subgroupProbe(subgroups));
}

DeviceTraits probeAbilities(Device& device, const ProgramStore& cache) {
    static std::mutex mutex;
    static auto& known = *new std::map<const Device*, DeviceTraits>;
    const std::lock_guard lock(mutex);
    if (const auto found = known.find(&device); found != known.end())
        return found->second;

    DeviceTraits traits = device.reportedTraits();
    try {
        for (const Subgroups& subgroups : plausibleSubgroups(device)) {
            DeviceTraits tried = traits;
            tried.subgroups = subgroups;
            tried = withProbedMatrixUnits(device, cache, tried);
            if (matrixProbeCoversSubgroups(tried) || subgroupsWork(device, cache, subgroups)) {
                traits = tried;
                break;
            }
        }
    } catch (const DeviceError& error) {
        // The next Net probes again.
        logWarning("cannot probe " + device.identity().name + ", so this Net keeps to plain kernels: " + error.what());
        return device.reportedTraits();
    }
    return known[&device] = traits;
}

DeviceFence deviceFenceOf(const Device& device, const DeviceTraits& traits) {
    if (traits.isCpu || !device.identity().profile.empty() || !device.hasCompiler())
        return DeviceFence::None;
    switch (traits.subgroups.variant) {
    case SubgroupVariant::Nvidia:
        return traits.hasMatrixUnits ? DeviceFence::Nvidia : DeviceFence::None;
    case SubgroupVariant::Amd:
        return DeviceFence::Amd;
    case SubgroupVariant::Intel: // those with Khronos' subgroups have OpenCL C 2.0's fences
        return traits.subgroups.declaresWidth && device.hasExtension("cl_khr_subgroups") ? DeviceFence::Scoped
                                                                                         : DeviceFence::None;
    default:
        return DeviceFence::None;
    }
}

std::vector<ProgramSource> probesBehind(const DeviceTraits& traits) {
    std::vector<ProgramSource> probes;
    if (traits.hasMatrixUnits)
        probes.push_back(traits.hasWarpgroups ? warpgroupProbe(traits) : matrixProbe(traits));
    if (traits.subgroups && !matrixProbeCoversSubgroups(traits))
        probes.push_back(subgroupProbe(traits.subgroups));
    return probes;
}

} // namespace cv::ocl4dnn_ext
