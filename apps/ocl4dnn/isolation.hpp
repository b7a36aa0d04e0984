// Runs a check in a process of its own, so that a driver that crashes, hangs or loses its device ends only that check.
#pragma once

#include <functional>
#include <string>

namespace tool {

struct IsolatedResult {
    bool passed = false;
    std::string output; // standard output and error together, and how the process ended if that was not by itself
    double seconds = 0;
};

// Drivers do not survive a fork, so the caller must not have used OpenCL.
IsolatedResult runIsolated(const std::function<bool()>& check);

// For a check to call: the work that a crash would now interrupt, and how long it may take before it counts as a hang.
void beginWork(const std::string& description, unsigned seconds);

} // namespace tool
