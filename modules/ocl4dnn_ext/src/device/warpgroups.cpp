#include "warpgroups.hpp"

namespace cv::ocl4dnn_ext {

bool hidesHopperInstructions(const Defines& defines) {
    return defines["WARPGROUP_COLUMNS"] != 0 && defines["LANES_NVIDIA"] != 0;
}

Bytes withHopperInstructions(const Bytes& binary) {
    using Text = std::string_view;
    std::string ptx(binary.begin(), binary.end());
    for (const auto& [from, to] :
         {std::pair<Text, Text>("/*@", "   "), {"@*/", "   "}, {".target sm_90", ".target sm_90a"}})
        for (size_t at = ptx.find(from); at != std::string::npos; at = ptx.find(from, at + to.size()))
            ptx.replace(at, from.size(), to);
    return {ptx.begin(), ptx.end()};
}

} // namespace cv::ocl4dnn_ext
