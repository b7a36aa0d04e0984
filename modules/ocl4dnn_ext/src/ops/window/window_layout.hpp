// The host side of window.h.
#pragma once

#include "compiler/launch.hpp"
#include "window.hpp"

namespace cv::ocl4dnn_ext {

#include "window_arguments.h"

WindowLayout windowLayoutOf(const Window& window, const Operand& input, const Shape& output);
CodePaths pathsOfWindow(const Window& window, const Shape& input, const Shape& output);

Blocks blocksOf(const Shape& output, int channels, int vector, int blockHeight, int blockWidth);
CodePaths pathsOfBlocks(const Shape& output, int blockHeight, int blockWidth);

} // namespace cv::ocl4dnn_ext
