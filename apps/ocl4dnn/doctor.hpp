// The parts of `ocl4dnn doctor`. Each prints what it finds, and returns whether all is well.
#pragma once

#include "commands.hpp"

namespace tool {

// Lists the devices, and the faults of the installation with their remedies.
bool checkInstallation();

// Whether the chosen device has a compiler, which every check of its kernels needs.
bool checkCompiler(const DeviceArguments& arguments);

// The installation, the device, the kernel sweep and both SSDs, as one report.
bool checkEverything(const DeviceArguments& arguments);

} // namespace tool
