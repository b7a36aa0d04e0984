#pragma once

#include "detection.hpp"

#include <cstdint>
#include <vector>

namespace ssd_detect {

//! Prints one frame's line to standard output at once. An empty `source` is left out.
void printJsonLine(int64_t frame, const std::string& source, const std::vector<Detection>& detections);

} // namespace ssd_detect
