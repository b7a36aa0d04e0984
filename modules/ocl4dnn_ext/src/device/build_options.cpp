#include "build_options.hpp"

#include "opencl.hpp"

namespace cv::ocl4dnn_ext {

std::string buildOptions(const Device::State& state, const Defines& defines) {
    const bool needsKhronos =
        defines["LANES_KHRONOS"] != 0 || defines["LANES_KHRONOS_SHUFFLE"] != 0 || defines["CHAIN_SCOPED"] != 0;
    const bool isIntelsFpga = state.extensions.find(" cl_intel_channels ") != std::string::npos;
    // Intel's compilers for FPGAs make a keyword of it.
    const bool reservesChannel =
        isIntelsFpga || state.extensions.find(" cl_altera_channels ") != std::string::npos || !state.hasCompiler;
    const bool isEmulator = isIntelsFpga && state.hasCompiler;
    return "-w -cl-std=" + (needsKhronos ? state.subgroupLanguage : "CL1.2") +
           (reservesChannel ? " -Dchannel=channel_" : "") + (isEmulator ? " -DFPGA_EMULATOR=1 " : " ") +
           defines.text("-D");
}

} // namespace cv::ocl4dnn_ext
