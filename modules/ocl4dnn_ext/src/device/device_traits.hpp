#pragma once

#include <cstddef>

namespace cv::ocl4dnn_ext {

// The versions of opencl/lanes.h.
enum class LaneVariant { None, Intel, KhronosShuffle, Khronos, Nvidia, Amd, Emulated };

struct Lanes {
    LaneVariant variant = LaneVariant::None;
    int width = 0;
    bool declaresWidth = false; // through cl_intel_required_subgroup_size

    explicit operator bool() const { return variant != LaneVariant::None; }
};

// All that the choice of kernels depends on.
struct DeviceTraits {
    bool isCpu = false;
    int computeUnits = 1;
    int megahertz = 1000;
    int multiplyAddsPerCycle = 64; // in one compute unit
    int vectorWidth = 4;           // floats that a work-item handles best at once
    int largestGroup = 256;
    size_t localBytes = 32 << 10;
    size_t largestAllocation = 0;
    size_t memoryBytes = 0;
    bool sharesHostMemory = false; // as CPUs and integrated GPUs do

    // Found by probing.
    Lanes lanes;
    bool hasMatrixUnits = false;

    double peakOperationsPerMicrosecond() const { return 2.0 * multiplyAddsPerCycle * computeUnits * megahertz; }
};

} // namespace cv::ocl4dnn_ext
