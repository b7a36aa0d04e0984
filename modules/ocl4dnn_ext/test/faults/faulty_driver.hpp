// Stands between a program and the OpenCL loader, and misbehaves on request. Link it in, or preload it.
#pragma once

#include <cstddef>
#include <map>
#include <string>

namespace faulty_driver {

enum class Failure {
    Refusal,     // one call gives the error that is usual for it
    OutOfMemory, // one call lacks host memory
    LostDevice,  // that call and all later ones fail
};

// The strings start as the environment variables beside them. An empty one changes nothing.
struct Settings {
    std::string brokenKernel; // FAULTY_KERNEL: how its function's name ends, or "*" for all
    std::string symptom;      // FAULTY_SYMPTOM: "wrong", "nan" or "build"
    std::string platformName; // FAULTY_PLATFORM_NAME
    std::string version;      // FAULTY_VERSION
    bool claimsGpu = false;
    size_t memoryBytes = 0;
    size_t largestAllocation = 0;
    int failingCall = 0; // counted as in Ledger::calls
    Failure failure = Failure::Refusal;
};

struct Ledger {
    int calls = 0; // all but those that retain and release
    std::string failedFunction;
    std::map<std::string, int> liveObjects; // by the function that made them
    size_t liveBytes = 0;
    size_t peakBytes = 0;
};

// For one thread at a time.
Settings& settings();
Ledger& ledger();

} // namespace faulty_driver
