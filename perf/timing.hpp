#pragma once

#include <functional>

namespace perf {

double millisecondsOf(const std::function<void()>& run);

//! Over 0.3 s and at least three runs, after a warm-up.
double medianMilliseconds(const std::function<void()>& run);

} // namespace perf
