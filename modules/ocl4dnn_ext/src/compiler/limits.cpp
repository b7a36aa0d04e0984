#include "limits.hpp"

#include <limits>

namespace cv::ocl4dnn_ext {

std::string whyTooLarge(const Recipe& recipe, const Target& target) {
    constexpr std::int64_t mostWorkItems = std::numeric_limits<int>::max();
    for (const Launch& launch : recipe.launches) {
        if (const std::int64_t items = launch.workGroups * launch.program.defines["GROUP_SIZE"]; items > mostWorkItems)
            return "it needs " + std::to_string(items) + " work-items, but a kernel can number only " +
                   std::to_string(mostWorkItems) + ". Use a smaller input or batch";
        for (const Argument& argument : launch.arguments)
            if (const auto* data = std::get_if<DeviceData>(&argument); data && data->bytes > target.arenaLimit())
                return "its weights need " + megabytes(data->bytes) + " in one allocation, but " +
                       target.device.identity().name + " allows " + megabytes(target.arenaLimit()) +
                       ". Use a smaller network or another device";
    }
    return "";
}

std::string megabytes(size_t bytes) {
    return std::to_string(divideRoundingUp<size_t>(bytes, 1000000)) + " MB";
}

} // namespace cv::ocl4dnn_ext
