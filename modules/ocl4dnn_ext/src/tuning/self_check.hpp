#pragma once

#include "compiler/selection.hpp"

namespace cv::ocl4dnn_ext {

// What becomes of a configuration that has no stored verdict.
enum class SelfCheck : std::uint8_t { Run, AssumePassed };

// Strikes configurations out until the first is one that passes, and gives the reason for each.
Choice firstThatPasses(const Job& job, Choice choice, Target& target, SelfCheck check = SelfCheck::Run);

} // namespace cv::ocl4dnn_ext
