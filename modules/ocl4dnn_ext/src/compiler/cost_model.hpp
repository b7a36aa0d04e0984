// Estimates a launch's time from counts that a family can give without running it.
#pragma once

#include "device/device_traits.hpp"

namespace cv::ocl4dnn_ext {

// What one work-item does, in all or in one turn of its main loop.
struct Effort {
    double instructions = 0;
    double waits = 0; // round trips to memory that nothing else in the work-item hides
    double bytes = 0; // that pass through the shared cache
};

struct Workload {
    double workGroups = 1;
    int groupSize = 1;
    int registers = 32;
    int mostRegisters = 0; // where a compiler may want more than that; only held against the unit's budget
    size_t localBytes = 0;
    Effort once;
    Effort perTurn;
    double meanTurns = 0;
    double mostTurns = 0; // in any one work-group
};

bool fitsOn(const DeviceTraits& traits, const Workload& workload);

double estimateMicroseconds(const Workload& workload, const DeviceTraits& traits);

// For a launch that does little but move `bytes`.
double estimateStreaming(double bytes, const DeviceTraits& traits);

// What even the plainest kernel should not pass.
double boundMicroseconds(double operations, double bytes, const DeviceTraits& traits);

// A driver resets a GPU that drives a display if one launch keeps it for long: Intel's after 640 ms.
inline constexpr double longestLaunchMicroseconds = 100e3;

// What a device takes over an empty launch.
inline double launchMicroseconds(const DeviceTraits& traits) {
    return traits.launchCycles / traits.megahertz;
}

// A launch takes the host longer to queue than a device takes over an empty one. This is the excess, which a run of
// small kernels waits for and which device times leave out.
double queueingMicroseconds(const DeviceTraits& traits);

// What a stage of a chain takes, however little it does.
double stageMicroseconds(const DeviceTraits& traits);

// A kernel's time as a stage, less its time as a launch.
inline double stageSurcharge(const DeviceTraits& traits) {
    return stageMicroseconds(traits) - launchMicroseconds(traits);
}

} // namespace cv::ocl4dnn_ext
