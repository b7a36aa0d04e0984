#pragma once

#include "support/opencv_version.hpp"

// The names of some consecutive layers.
using Block = std::vector<std::string>;

// A block ends where everything passes through one tensor, once branches have joined or the image has changed its size.
// That finds SqueezeNet's fire modules, ResNet's residual units and GoogLeNet's inception modules.
std::vector<Block> findBlocks(const cv::dnn::Net& net, const support::Shape& input);
