// Finds what a device can do by building and running a small kernel, whatever its driver claims.
#pragma once

#include "device.hpp"

namespace cv::ocl4dnn_ext {

// The versions of subgroup.h that might work, best first. Trying no others keeps compilers from printing errors.
std::vector<Subgroups> plausibleSubgroups(const Device& device);

bool subgroupsWork(Device& device, const ProgramStore& cache, const Subgroups& subgroups);

// The reported traits, with the subgroups and matrix units that work.
DeviceTraits probeAbilities(Device& device, const ProgramStore& cache);

// The programs that showed those abilities.
std::vector<ProgramSource> probesBehind(const DeviceTraits& traits);

// None where no fence is known to reach the whole device. A chain's own probe then tries it.
DeviceFence deviceFenceOf(const Device& device, const DeviceTraits& traits);

} // namespace cv::ocl4dnn_ext
