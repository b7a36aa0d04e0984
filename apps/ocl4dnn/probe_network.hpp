#pragma once

#include "support/net_builder.hpp"

namespace tool {

// A small seeded SSD that uses every kind of kernel.
support::NetBuilder probeNetwork();
cv::Mat probeInput();

} // namespace tool
