#pragma once

#include "selection.hpp"

namespace cv::ocl4dnn_ext {

// Whether it can be a stage of the largest chains, on a GPU that has them.
bool isChainable(const Job& job, const Configuration& configuration, const DeviceTraits& traits);
// The time of the configuration that the job would take in one, if any.
std::optional<double> microsecondsAsStage(const Job& job, const Choice& choice, const DeviceTraits& traits);
// What such a stage saves over a launch.
double chainingMicroseconds(const DeviceTraits& traits);

// All of a plan's chains have work-groups of one size, which limits their stages' sizes and registers. This picks the
// size, and puts configurations that suit it first where the cost model finds that cheaper than a launch. Returns the
// size, or zero where there are no chains.
int favourChains(const std::vector<Job>& jobs, std::vector<Choice>& choices, const DeviceTraits& traits);
// What a frame with such chains pays for the configuration, beyond its own time: a launch, or a second wave.
double misfitMicroseconds(const Job& job, const Configuration& configuration, int chainSize,
                          const DeviceTraits& traits);

} // namespace cv::ocl4dnn_ext
