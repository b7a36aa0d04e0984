#pragma once

#include <cstddef>
#include <limits>

namespace cv::ocl4dnn_ext {

// The versions of subgroup.h.
enum class SubgroupVariant { None, Intel, KhronosShuffle, Khronos, Nvidia, Amd, Emulated };

struct Subgroups {
    SubgroupVariant variant = SubgroupVariant::None;
    int width = 0;
    bool declaresWidth = false; // through cl_intel_required_subgroup_size

    explicit operator bool() const { return variant != SubgroupVariant::None; }
};

enum class MatrixKind { None, Ampere, Turing, Rdna3, Rdna4, Cdna, Arc, Xe2 };

// How many times as many multiply-adds the matrix units do as the plain ones.
struct MatrixRates {
    double halves = 0;
    double bfloats = 0;
    double tf32 = 0;
};

// A subgroup's matrix product, in the terms of matrix_layout.h.
struct MatrixInstruction {
    MatrixKind kind = MatrixKind::None;
    int lanes = 0;
    int m = 0;
    int n = 0;
    int wordsOfB = 0;
    int columnStride = 0;
    int slotStride = 0;
    int columnsOfSums = 0;
    MatrixRates rates;
    bool isEmulated = false;       // under the profile of a card that has it
    bool runsInWarpgroups = false; // as Hopper's does too; see warpgroup.h

    bool takesFloats() const { return kind == MatrixKind::Ampere; }
};

// The ways in which chain.cl can show one work-group's writes to the others. A CPU's caches need none.
enum class DeviceFence { None, Nvidia, Amd, Scoped, Coherent };

// A GPU's compute unit, as the cost model sees it. The defaults are the H100's, with costs fitted to perf/kernel_sweep.
struct ComputeUnit {
    // What its resident work-groups share.
    int registers = 64 << 10;
    int registerGranule = 1; // a work-item gets a multiple of this
    int workItems = 2048;
    int groups = 32;
    size_t localBytes = 224 << 10;

    // Kernels beyond these may spill or starve the unit, so they are left for tuning to try.
    int registerBudget = std::numeric_limits<int>::max(); // for a work-item, as the families count
    int fewestResidentWorkItems = 0;
    int registerStep = 0; // the compiler spills to get down to it from slightly more

    bool spillsWhenWide = false; // unless every kernel asks for subgroups of `issueWidth`

    int issueWidth = 32;                 // work-items that share an instruction
    double loneInstructionCycles = 0.78; // with nothing else to issue
    double bytesPerCycle = 66;           // through the shared cache
    double localReadInstructions = 3.4;  // what four floats from local memory cost
    bool broadcastsAreFree = false;      // another lane's register can be an operand
};

// All that the choice of kernels depends on.
struct DeviceTraits {
    bool isCpu = false;
    int computeUnits = 1;
    int megahertz = 1000;
    double multiplyAddsPerCycle = 64; // in one compute unit
    int vectorWidth = 4;              // floats that a work-item handles best at once
    int largestGroup = 256;
    size_t localBytes = 32 << 10;
    size_t largestAllocation = 0;
    size_t memoryBytes = 0;
    bool sharesHostMemory = false; // as CPUs and integrated GPUs do
    ComputeUnit unit;
    // However little a launch does: the microseconds to the next one, and its own time on the device. As on an H100.
    double launchInterval = 4.8;
    double launchCycles = 5460;
    bool hasRightEvents = true;
    bool lacksVendorBuiltIns = false;    // its compiler knows only OpenCL C's own functions
    MatrixInstruction matrixInstruction; // which it may lack after all

    // Found by probing.
    Subgroups subgroups;
    bool hasMatrixUnits = false;
    bool hasWarpgroups = false;
    DeviceFence fence = DeviceFence::None; // with one, plans try chains

    double peakOperationsPerMicrosecond() const { return 2.0 * multiplyAddsPerCycle * computeUnits * megahertz; }
};

} // namespace cv::ocl4dnn_ext
