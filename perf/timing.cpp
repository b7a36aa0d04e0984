#include "perf/timing.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

namespace perf {

double millisecondsOf(const std::function<void()>& run) {
    const auto start = std::chrono::steady_clock::now();
    run();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

double medianMilliseconds(const std::function<void()>& run) {
    constexpr double warmUpMilliseconds = 50;
    constexpr double timedMilliseconds = 300;
    constexpr size_t fewestRuns = 3;
    for (double spent = 0; spent < warmUpMilliseconds;)
        spent += millisecondsOf(run);
    std::vector<double> times;
    for (double spent = 0; spent < timedMilliseconds || times.size() < fewestRuns; spent += times.back())
        times.push_back(millisecondsOf(run));
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

} // namespace perf
