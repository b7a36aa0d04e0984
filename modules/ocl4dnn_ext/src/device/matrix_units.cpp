#include "matrix_units.hpp"

namespace cv::ocl4dnn_ext {
namespace {

struct Description {
    std::string_view name;
    std::string_view macro;
    SubgroupVariant vendor;
    MatrixInstruction instruction;
};

// Ampere's rates are fitted to an H100. The others are the vendors' published peaks, which calibration replaces.
const Description& describe(MatrixKind kind) {
    using Kind = MatrixKind;
    using Vendor = SubgroupVariant;
    // clang-format off
    static const Description all[] = {
        //                                                         lanes m   n  words strides sums  rates
        {"none",          "MATRIX_NONE",   Vendor::None,   {}},
        {"mma (Ampere)",  "MATRIX_AMPERE", Vendor::Nvidia, {Kind::Ampere, 32, 16, 8,  2, 4, 1,  2, {128.0 / 11, 128.0 / 11, 64.0 / 11}}},
        {"mma (Turing)",  "MATRIX_TURING", Vendor::Nvidia, {Kind::Turing, 32, 16, 8,  1, 4, 1,  2, {4}}},
        {"WMMA (RDNA3)",  "MATRIX_RDNA3",  Vendor::Amd,    {Kind::Rdna3,  32, 16, 16, 4, 1, 16, 1, {4}}},
        {"WMMA (RDNA4)",  "MATRIX_RDNA4",  Vendor::Amd,    {Kind::Rdna4,  32, 16, 16, 4, 1, 16, 1, {8}}},
        {"MFMA (CDNA)",   "MATRIX_CDNA",   Vendor::Amd,    {Kind::Cdna,   64, 16, 16, 2, 1, 16, 1, {8}}},
        {"DPAS (Arc)",    "MATRIX_ARC",    Vendor::Intel,  {Kind::Arc,    8,  8,  8,  8, 1, 8,  1, {8}}},
        {"DPAS (Xe2)",    "MATRIX_XE2",    Vendor::Intel,  {Kind::Xe2,    16, 8,  16, 8, 1, 16, 1, {8}}},
    };
    // clang-format on
    return all[static_cast<int>(kind)];
}

MatrixKind amdKind(const std::string& architecture) {
    const auto startsWith = [&](const char* prefix) { return architecture.rfind(prefix, 0) == 0; };
    if (startsWith("gfx11"))
        return MatrixKind::Rdna3;
    if (startsWith("gfx120"))
        return MatrixKind::Rdna4;
    const bool isCdna = startsWith("gfx908") || startsWith("gfx90a") || startsWith("gfx94") || startsWith("gfx95");
    return isCdna ? MatrixKind::Cdna : MatrixKind::None;
}

} // namespace

MatrixInstruction matrixInstruction(MatrixKind kind) {
    return describe(kind).instruction;
}

MatrixInstruction matrixInstructionOf(const DriverReport& report) {
    // Mesa's compilers know no vendor's built-in functions.
    if (report.hasExtension("cl_amd_device_attribute_query"))
        return matrixInstruction(amdKind(identityOf(report).architecture));
    if (report.hasExtension("cl_intel_subgroup_matrix_multiply_accumulate"))
        return matrixInstruction(report.smallestSubgroup == 16 ? MatrixKind::Xe2 : MatrixKind::Arc);
    const int generation = report.computeCapability;
    if (generation < 80)
        return matrixInstruction(generation == 75 ? MatrixKind::Turing : MatrixKind::None);
    MatrixInstruction instruction = matrixInstruction(MatrixKind::Ampere);
    instruction.runsInWarpgroups = generation == 90;
    const bool isForDataCentres = generation == 80 || (generation >= 90 && generation < 110);
    if (!isForDataCentres)
        instruction.rates = {2, 2, 1};
    return instruction;
}

double splitCost(const MatrixRates& rates) {
    return 1 / rates.tf32 + 2 / rates.bfloats;
}

double handicapOf(const MatrixRates& rates, bool isHalf) {
    return (isHalf ? rates.halves > 1 : splitCost(rates) < 1) ? 1 : 3;
}

bool includes(MatrixKind own, MatrixKind wanted) {
    return own == wanted || (own == MatrixKind::Ampere && wanted == MatrixKind::Turing);
}

std::string_view nameOf(MatrixKind kind) {
    return describe(kind).name;
}

Subgroups matrixSubgroupsOf(const DeviceTraits& traits) {
    const MatrixInstruction& instruction = traits.matrixInstruction;
    const Subgroups& own = traits.subgroups;
    if (instruction.kind == MatrixKind::None || !own)
        return {};
    if (instruction.isEmulated || own.variant == SubgroupVariant::Emulated)
        return {SubgroupVariant::Emulated, instruction.lanes};
    const bool fits =
        own.variant == describe(instruction.kind).vendor && (own.width == instruction.lanes || own.declaresWidth);
    return fits ? Subgroups{own.variant, instruction.lanes, own.declaresWidth} : Subgroups();
}

Defines matrixDefinesFor(const DeviceTraits& traits) {
    const MatrixInstruction& instruction = traits.matrixInstruction;
    return definesFor(matrixSubgroupsOf(traits))
        .add({{describe(instruction.kind).macro, 1},
              {"MATRIX_M", instruction.m},
              {"MATRIX_N", instruction.n},
              {"WORDS_OF_B", instruction.wordsOfB},
              {"COLUMN_STRIDE", instruction.columnStride},
              {"SLOT_STRIDE", instruction.slotStride},
              {"COLUMNS_OF_SUMS", instruction.columnsOfSums}});
}

} // namespace cv::ocl4dnn_ext
