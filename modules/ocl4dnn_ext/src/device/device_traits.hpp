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

// A subgroup's matrix product, in the terms of matrix_instruction.h. The default is NVIDIA's from sm_80 on.
struct MatrixInstruction {
    int m = 16;
    int n = 8;
    int wordsOfB = 2; // in each lane; all lanes' words together give its K
    int columnStride = 4;
    int slotStride = 1;
    int columnsOfSums = 2;
};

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
    int multiplyAddsPerCycle = 64; // in one compute unit
    int vectorWidth = 4;           // floats that a work-item handles best at once
    int largestGroup = 256;
    size_t localBytes = 32 << 10;
    size_t largestAllocation = 0;
    size_t memoryBytes = 0;
    bool sharesHostMemory = false; // as CPUs and integrated GPUs do
    ComputeUnit unit;
    // Microseconds from one dependent launch to the next, however little they do. Measured on an H100.
    double launchInterval = 4.8;

    // Found by probing.
    Subgroups subgroups;
    bool hasMatrixUnits = false;
    MatrixInstruction matrixInstruction;

    double peakOperationsPerMicrosecond() const { return 2.0 * multiplyAddsPerCycle * computeUnits * megahertz; }
};

} // namespace cv::ocl4dnn_ext
