#include "device_facts.hpp"

#include "matrix_units.hpp"
#include "opencl.hpp"

namespace cv::ocl4dnn_ext {

std::vector<std::pair<std::string, std::string>> factsOf(const Device& device, const DeviceTraits& probed) {
    const Device::State& state = device.state();
    const DeviceTraits& traits = device.reportedTraits();
    const auto yesOrNo = [](bool holds) { return holds ? "yes" : "no"; };
    const auto kilobytes = [](size_t bytes) { return std::to_string(bytes >> 10) + " KiB"; };
    const auto megabytes = [](size_t bytes) { return std::to_string(bytes >> 20) + " MiB"; };
    const std::string version = withOpenCl([&] {
        return trimmed(state.device.getInfo<CL_DEVICE_VERSION>()) + ", " +
               trimmed(state.device.getInfo<CL_DEVICE_PROFILE>());
    });
    return {
        {"Name", state.identity.name},
        {"Architecture", state.identity.architecture.empty() ? "not reported" : state.identity.architecture},
        {"Driver", state.identity.driver},
        {"OpenCL", version},
        {"Compiler", yesOrNo(device.hasCompiler())},
        {"Compute units", std::to_string(traits.computeUnits) + " at " + std::to_string(traits.megahertz) + " MHz"},
        {"Largest work-group", std::to_string(traits.largestGroup)},
        {"Local memory", kilobytes(traits.localBytes) + " reported, " + kilobytes(probed.localBytes) + " in use"},
        {"Memory", megabytes(traits.memoryBytes) + ", " + megabytes(traits.largestAllocation) + " in one allocation"},
        {"Shares host memory", yesOrNo(traits.sharesHostMemory)},
        {"Probed subgroups", probed.subgroups ? definesFor(probed.subgroups).text() : "none"},
        {"Probed matrix units", probed.hasMatrixUnits ? std::string(nameOf(probed.matrixInstruction.kind)) +
                                                            (probed.hasWarpgroups ? " and wgmma" : "")
                                                      : "no"},
        {"Extensions", trimmed(state.extensions)},
    };
}

} // namespace cv::ocl4dnn_ext
