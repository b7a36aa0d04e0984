#include "build_options.hpp"

#include "opencl.hpp"

namespace cv::ocl4dnn_ext {

std::string buildOptions(const Device::State& state, const Defines& defines) {
    const bool needsKhronos = defines["LANES_KHRONOS"] != 0 || defines["LANES_KHRONOS_SHUFFLE"] != 0;
    return "-w -cl-std=" + (needsKhronos ? state.subgroupLanguage : "CL1.2") + " " + defines.text("-D");
}

} // namespace cv::ocl4dnn_ext
