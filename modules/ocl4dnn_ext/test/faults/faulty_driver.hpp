// Stands between a program and the OpenCL loader, keeps account of what it holds, and misbehaves on request.
// Link it in, or preload it.
#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <vector>

namespace faulty_driver {

// Each counts only the calls that it can strike.
enum class Failure {
    OutOfResources, // any one call fails
    OutOfMemory,    // any one call lacks memory
    FullMemory,     // from one allocation on, none succeeds
    BuildFailure,   // one program never builds
    LostDevice,     // from any one call on, all fail
    SilentLoss,     // from one command on, none runs. Only its event, or a call that blocks on it, says so
    FailedKernel,   // one launch does not run. Only its event says so, and later commands succeed
};

// The strings start as the environment variables beside them. An empty one changes nothing.
struct Settings {
    std::string brokenKernel; // FAULTY_KERNEL: how its function's name ends, or "*" for all
    std::string symptom;      // FAULTY_SYMPTOM: "wrong", "nan", "build" or "crash"
    std::string platformName; // FAULTY_PLATFORM_NAME
    std::string version;      // FAULTY_VERSION
    std::string deviceName;   // FAULTY_DEVICE_NAME
    // FAULTY_COMPILER: "none" reports no compiler, and "unused" reports one. Both refuse any source, on stderr too.
    std::string compiler;
    std::string openClVersion; // FAULTY_OPENCL_VERSION
    // A compiler's mistake: it reads each `misread` in a source as `misreadAs`.
    std::string misread;
    std::string misreadAs;
    // Every command and allocation fails until a context is created.
    bool hasLostContext = false;

    // A GPU with memory of its own and Khronos' subgroups, for which the kernels' emulation stands in.
    bool claimsGpu = false;
    bool claimsSharedMemory = false;
    bool hasStoppedClock = false; // in its events
    bool writesOneRow = false;    // of a rectangle
    size_t memoryBytes = 0;
    size_t largestAllocation = 0;
    int failingCall = 0; // counted as in Ledger::calls; zero ends a failure
    Failure failure = Failure::OutOfResources;
};

struct Ledger {
    int calls = 0;
    std::string failedFunction;
    std::map<std::string, int> references; // by kind: "context", "queue", "buffer", "mapping", "program", ...
    int builtPrograms = 0;
    int misreadings = 0;
    int strayReleases = 0; // of objects that were not held
    size_t liveBytes = 0;
    size_t peakBytes = 0;
    size_t copiedBytes = 0; // by writes and reads
    // From the start to the end of each buffer that was made over the program's memory.
    std::vector<std::pair<const unsigned char*, const unsigned char*>> hostMemory;
};

// For use while no other thread is in an OpenCL call.
Settings& settings();
Ledger& ledger();

// Every device gets a new identity, so the engine opens it as a new process would, and the ledger starts afresh.
// No Net may outlive this. Behind the scenes the context and the built programs stay, which makes it quick.
void replug();

} // namespace faulty_driver
