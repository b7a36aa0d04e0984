// A card gets its architecture's traits, whichever driver reports it.
#include "device/abilities.hpp"
#include "device/profiles.hpp"
#include "store/program_cache.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext {
namespace {

auto fieldsOf(const ComputeUnit& unit) {
    return std::tuple(unit.registers, unit.registerGranule, unit.workItems, unit.groups, unit.localBytes,
                      unit.registerBudget, unit.fewestResidentWorkItems, unit.issueWidth, unit.loneInstructionCycles,
                      unit.bytesPerCycle, unit.localReadInstructions, unit.broadcastsAreFree);
}

DriverReport reported(const std::string& platform, const std::string& name, const std::string& extensions,
                      int computeUnits, size_t largestGroup, int subgroupWidth = 0) {
    DriverReport report{platform, name, "1.0", "OpenCL 3.0", extensions};
    report.computeUnits = computeUnits;
    report.largestGroup = largestGroup;
    report.localBytes = 64 << 10;
    report.subgroupWidth = subgroupWidth;
    return report;
}

void expectLike(const std::string& profile, const DriverReport& report) {
    SCOPED_TRACE(report.platform + ": " + report.name);
    const DriverReport& standIn = profileNamed(profile).report;
    const DeviceTraits expected = traitsOf(standIn);
    const DeviceTraits actual = traitsOf(report);
    EXPECT_EQ(identityOf(report).architecture, identityOf(standIn).architecture);
    EXPECT_EQ(actual.computeUnits, expected.computeUnits);
    EXPECT_EQ(actual.multiplyAddsPerCycle, expected.multiplyAddsPerCycle);
    EXPECT_EQ(actual.largestGroup, expected.largestGroup);
    EXPECT_EQ(fieldsOf(actual.unit), fieldsOf(expected.unit));
}

TEST(DriverReport, AmdOnEachOfItsDrivers) {
    const std::string amd = "AMD Accelerated Parallel Processing";
    const std::string query = "cl_khr_fp64 cl_amd_device_attribute_query cl_amd_media_ops";
    expectLike("gfx802", reported(amd, "Tonga", query, 28, 256, 64));
    expectLike("gfx803", reported(amd, "Ellesmere", query, 36, 256, 64));
    expectLike("gfx900", reported(amd, "gfx900:xnack-", query, 56, 256, 64));
    const DriverReport polaris =
        reported("rusticl", "AMD Radeon RX 580 Series (radeonsi, polaris10, LLVM 15.0.7, DRM 3.49)", "", 36, 1024);
    expectLike("gfx803", polaris);
    EXPECT_EQ(subgroupWidthOf(polaris), 64);
    expectLike("gfx1030", reported("rusticl", "AMD Radeon RX 6800 XT (radeonsi, navi21, LLVM 17.0.6)", "", 72, 1024));
    EXPECT_EQ(identityOf(reported("rusticl", "AMD Radeon 780M (radeonsi, gfx1103, ACO)", "", 12, 1024)).architecture,
              "gfx1103");
}

TEST(DriverReport, AmdsArchitectureInEachSpelling) {
    const auto onMesa = [](const std::string& name) { return reported("rusticl", name, "", 12, 1024); };
    for (const auto& [name, architecture] : {std::pair("gfx906+sram-ecc", "gfx906"),
                                             {"gfx902-xnack", "gfx902"},
                                             {"gfx90c:xnack-", "gfx90c"},
                                             {"gfx1103_r1", "gfx1103"},
                                             {"raven2", "gfx909"},
                                             {"phoenix2", "gfx1103"},
                                             {"navi23, LLVM 18.1.8, DRM 3.57, 6.9.0-gfxtest", "gfx1032"}})
        EXPECT_EQ(identityOf(onMesa(std::string("AMD Radeon (radeonsi, ") + name + ")")).architecture, architecture);
    EXPECT_EQ(subgroupWidthOf(onMesa("AMD Radeon Graphics (radeonsi, a_later_chip, ACO)")), 32);
}

TEST(DriverReport, IntelOnEachOfItsDrivers) {
    expectLike("haswell", reported("Intel Gen OCL Driver", "Intel(R) HD Graphics Haswell GT2 Desktop", "", 20, 512));
    expectLike("gen9", reported("Intel(R) OpenCL HD Graphics", "Intel(R) HD Graphics 530", "", 24, 256));
    expectLike("gen9", reported("rusticl", "Mesa Intel(R) HD Graphics 530 (SKL GT2)", "", 3, 256));
    expectLike("xe_lp", reported("rusticl", "Mesa Intel(R) Xe Graphics (TGL GT2)", "", 6, 512));
    expectLike("xe2", reported("rusticl", "Mesa Intel(R) Arc(tm) B580 Graphics (BMG G21)", "", 20, 1024));
    expectLike("arc", reported("Intel(R) OpenCL Graphics", "Intel(R) Graphics [0x56a0]", "", 512, 1024));
}

TEST(DriverReport, AProcessorIsNotItsMakersGpu) {
    for (const char* name : {"AMD Ryzen 7 5700G with Radeon Graphics", "Intel(R) Core(TM) i7-6700K"}) {
        DriverReport report = reported("Intel(R) OpenCL", name, "cl_intel_subgroups", 16, 8192);
        report.kind = DeviceKind::Cpu;
        EXPECT_EQ(identityOf(report).architecture, "");
        EXPECT_EQ(subgroupWidthOf(report), 0);
        EXPECT_EQ(traitsOf(report).computeUnits, 16);
        EXPECT_FALSE(traitsOf(report).unit.broadcastsAreFree);
    }
}

TEST(DriverReport, LlvmpipeGetsAGpusKernels) {
    DriverReport report = reported("rusticl", "llvmpipe (LLVM 15.0.6, 256 bits)", "", 8, 1024);
    report.kind = DeviceKind::Cpu;
    EXPECT_FALSE(traitsOf(report).isCpu);
}

TEST(DriverReport, TheH100KeepsTheFittedCosts) {
    DriverReport report = reported("NVIDIA CUDA", "NVIDIA H100", "cl_nv_device_attribute_query", 132, 1024, 32);
    report.computeCapability = 90;
    EXPECT_EQ(identityOf(report).architecture, "sm_90");
    EXPECT_EQ(traitsOf(report).multiplyAddsPerCycle, 128);
    EXPECT_EQ(fieldsOf(traitsOf(report).unit), fieldsOf(ComputeUnit()));
}

TEST(Profiles, HaveTheirCardsSubgroupsAndMemory) {
    const std::map<std::string, std::tuple<SubgroupVariant, int, bool>> expected{
        {"gfx802", {SubgroupVariant::Amd, 64, false}},   {"gfx803", {SubgroupVariant::Amd, 64, false}},
        {"gfx900", {SubgroupVariant::Amd, 64, false}},   {"gfx1030", {SubgroupVariant::Amd, 32, false}},
        {"haswell", {SubgroupVariant::None, 0, true}},   {"gen9", {SubgroupVariant::Intel, 16, true}},
        {"xe_lp", {SubgroupVariant::Intel, 16, true}},   {"arc", {SubgroupVariant::Intel, 16, false}},
        {"sm_61", {SubgroupVariant::Nvidia, 32, false}}, {"sm_75", {SubgroupVariant::Nvidia, 32, false}},
        {"sm_86", {SubgroupVariant::Nvidia, 32, false}}, {"gfx942", {SubgroupVariant::Amd, 64, false}},
        {"gfx1100", {SubgroupVariant::Amd, 32, false}},  {"gfx1200", {SubgroupVariant::Amd, 32, false}},
        {"xe2", {SubgroupVariant::Intel, 16, false}},    {"sm_90", {SubgroupVariant::Nvidia, 32, false}}};
    std::map<std::string, MatrixKind> matrixUnits{{"gfx942", MatrixKind::Cdna},   {"gfx1100", MatrixKind::Rdna3},
                                                  {"gfx1200", MatrixKind::Rdna4}, {"arc", MatrixKind::Arc},
                                                  {"xe2", MatrixKind::Xe2},       {"sm_75", MatrixKind::Turing},
                                                  {"sm_86", MatrixKind::Ampere},  {"sm_90", MatrixKind::Ampere}};
    ASSERT_EQ(profiles().size(), expected.size());
    for (const Profile& profile : profiles()) {
        Device& device = absentDevice(profile);
        const DeviceTraits traits = probeAbilities(device, ProgramCache("", device.identity()));
        EXPECT_EQ(std::tuple(traits.subgroups.variant, traits.subgroups.width, traits.sharesHostMemory),
                  expected.at(profile.name))
            << profile.name;
        EXPECT_EQ(traits.hasMatrixUnits ? traits.matrixInstruction.kind : MatrixKind::None, matrixUnits[profile.name])
            << profile.name;
        EXPECT_EQ(traits.hasWarpgroups, profile.name == "sm_90") << profile.name;
    }
}

} // namespace
} // namespace cv::ocl4dnn_ext
