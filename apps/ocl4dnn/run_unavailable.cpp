// Takes the place of run.cpp where there is no library to preload: on Windows and macOS, and in the wheel.
#include "commands.hpp"

#include <stdexcept>

namespace tool {

int runProgram(const std::vector<std::string>& /*command*/, bool /*strict*/) {
    throw std::runtime_error("`run` needs Linux, and an ocl4dnn that was built for the program's own OpenCV. Instead, "
                             "run a Python script with `python -m ocl4dnn_ext SCRIPT`, or have a C++ program call "
                             "cv::ocl4dnn_ext::accelerate(net) once it has read the Net");
}

} // namespace tool
