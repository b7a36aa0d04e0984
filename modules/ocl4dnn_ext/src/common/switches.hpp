// Needs no library but OpenCV's core, since dnn's own copy of the drop-in's hook uses it too.
#pragma once

#include <opencv2/core.hpp>

#include <cstdlib>
#include <string>

namespace cv::ocl4dnn_ext {

// For an environment variable that is on unless it is set. Throws if its value means neither.
inline bool isSwitchedOff(const std::string& name) {
    const char* variable = std::getenv(name.c_str());
    const std::string value = variable ? toLowerCase(variable) : "";
    if (value == "0" || value == "false" || value == "off")
        return true;
    if (!value.empty() && value != "1" && value != "true" && value != "on")
        throw Exception(Error::StsError, name + " is '" + variable + "'. Set it to 0 or 1", "ocl4dnn_ext", "", 0);
    return false;
}

} // namespace cv::ocl4dnn_ext
