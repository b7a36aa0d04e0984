// The host side of lines.h.
#pragma once

#include "compiler/launch.hpp"
#include "lines.hpp"

namespace cv::ocl4dnn_ext {

// What an operation adds to a launch over lines.
struct LineKernel {
    std::string_view program;
    AxisRange axes;
    Defines defines;
    std::vector<Argument> arguments; // after the LineArguments
};

Family lineFamily(const std::string& name, LineKernel (*kernelOf)(const Task&));

} // namespace cv::ocl4dnn_ext
