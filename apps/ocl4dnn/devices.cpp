#include "commands.hpp"
#include "text.hpp"

#include "device/device_choice.hpp"

#include <stdexcept>

namespace tool {

int devices() {
    std::vector<Row> rows{{"--device", "name", "platform", "driver"}};
    for (const cv::ocl4dnn_ext::DeviceListing& device : cv::ocl4dnn_ext::listDevices())
        rows.push_back({device.selector, device.name, device.platform, device.driver});
    if (rows.size() == 1)
        throw std::runtime_error("OpenCL lists no device; `ocl4dnn doctor` looks for the cause");
    printTable(rows);
    return 0;
}

} // namespace tool
