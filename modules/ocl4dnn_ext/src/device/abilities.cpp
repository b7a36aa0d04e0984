#include "abilities.hpp"

#include "queue.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <numeric>

namespace cv::ocl4dnn_ext {
namespace {

bool passes(Device& device, const ProgramCache& cache, ProgramSource probe, const Lanes& lanes) {
    probe.defines.add(definesFor(lanes)).add({{"GROUP_SIZE", lanes.width}});
    std::vector<float> values(lanes.width);
    std::iota(values.begin(), values.end(), 0.0F);
    try {
        const Buffer buffer = device.allocate(values.size() * sizeof(float));
        const Kernel kernel = device.makeKernel(probe, cache, 1, {buffer});
        Queue queue(device);
        queue.write(buffer, 0, buffer.bytes, values.data());
        queue.launch(kernel);
        queue.read(buffer, 0, buffer.bytes, values.data());
        queue.finish();
    } catch (const DeviceError&) {
        return false;
    }
    return std::all_of(values.begin(), values.end(), [](float value) { return value == 1; });
}

void probeMatrixUnits(Device& device, const ProgramCache& cache, DeviceTraits& traits) {
    constexpr int firstWithTf32 = 80;
    if (traits.lanes.variant != LaneVariant::Nvidia ||
        std::stoi(device.identity().architecture.substr(3)) < firstWithTf32)
        return;
    // NVIDIA's driver reports 48 KB of local memory, yet runs kernels that use twice as much.
    for (const size_t localBytes : {size_t{96} << 10, traits.localBytes}) {
        if (passes(device, cache, {"probe_matrix", {{"LOCAL_BYTES", static_cast<int>(localBytes)}}}, traits.lanes)) {
            traits.hasMatrixUnits = true;
            traits.localBytes = localBytes;
            return;
        }
    }
}

} // namespace

std::vector<Lanes> plausibleLanes(const Device& device) {
    const bool declaresWidth = device.hasExtension("cl_intel_required_subgroup_size");
    // Every Intel GPU runs 16 lanes well, and a work-group of 16 is one subgroup wherever they are wider.
    const int width = device.reportedLaneWidth() > 0 ? device.reportedLaneWidth() : 16;
    std::vector<Lanes> plausible;
    const auto consider = [&](const char* extension, LaneVariant variant) {
        if (device.hasExtension(extension))
            plausible.push_back({variant, width, declaresWidth});
    };
    consider("cl_intel_subgroups", LaneVariant::Intel);
    consider("cl_nv_device_attribute_query", LaneVariant::Nvidia);
    consider("cl_amd_device_attribute_query", LaneVariant::Amd);
    consider("cl_khr_subgroup_shuffle", LaneVariant::KhronosShuffle);
    consider("cl_khr_subgroups", LaneVariant::Khronos);
    return plausible;
}

bool lanesWork(Device& device, const ProgramCache& cache, const Lanes& lanes) {
    return passes(device, cache, {"probe_lanes"}, lanes);
}

DeviceTraits probeAbilities(Device& device, const ProgramCache& cache) {
    static std::mutex mutex;
    static auto& known = *new std::map<const Device*, DeviceTraits>;
    const std::lock_guard lock(mutex);
    if (const auto found = known.find(&device); found != known.end())
        return found->second;

    DeviceTraits traits = device.reportedTraits();
    for (const Lanes& lanes : plausibleLanes(device))
        if (!traits.lanes && lanesWork(device, cache, lanes))
            traits.lanes = lanes;
    probeMatrixUnits(device, cache, traits);
    return known[&device] = traits;
}

} // namespace cv::ocl4dnn_ext
