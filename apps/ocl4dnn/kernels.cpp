#include "kernel_folder.hpp"
#include "model.hpp"
#include "text.hpp"

#include "device/profiles.hpp"

#include <iostream>

namespace tool {

int kernels(const ModelArguments& arguments, const std::optional<std::string>& profile, const std::string& folder) {
    using namespace cv::ocl4dnn_ext;
    ignoreBundleVariable();
    const Model model(arguments);
    Engine engine = profile ? Engine(model.options(), absentDevice(profileNamed(*profile))) : Engine(model.options());
    cv::dnn::Net net = model.read();
    const size_t programs = writeKernelFolder(folder, engine, net, model.shapes());
    std::cout << "Wrote " << counted(programs, "program") << " for " << engine.target().device.identity().name << " to "
              << folder << '\n';
    return 0;
}

std::vector<std::string> profileNames() {
    std::vector<std::string> names;
    for (const cv::ocl4dnn_ext::Profile& profile : cv::ocl4dnn_ext::profiles())
        names.push_back(profile.name);
    return names;
}

} // namespace tool
