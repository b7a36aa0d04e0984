#include "profiles.hpp"

#include "common/error.hpp"

namespace cv::ocl4dnn_ext {
namespace {

struct Limits {
    int computeUnits, megahertz;
    size_t largestGroup, localKilobytes, allocationMegabytes, memoryMegabytes;
};

DriverReport reportWith(const Limits& limits) {
    DriverReport report;
    report.computeUnits = limits.computeUnits;
    report.megahertz = limits.megahertz;
    report.largestGroup = limits.largestGroup;
    report.localBytes = limits.localKilobytes << 10;
    report.largestAllocation = limits.allocationMegabytes << 20;
    report.memoryBytes = limits.memoryMegabytes << 20;
    return report;
}

Profile amd(const std::string& name, const std::string& card, int subgroupWidth, const Limits& limits) {
    DriverReport report = reportWith(limits);
    const bool isGfx8 = name.rfind("gfx8", 0) == 0;
    report.platform = "AMD Accelerated Parallel Processing";
    report.name = name;
    report.openClVersion = isGfx8 ? "OpenCL 1.2" : "OpenCL 2.0";
    report.extensions = std::string("cl_amd_device_attribute_query cl_khr_fp16") + (isGfx8 ? "" : " cl_khr_subgroups");
    report.subgroupWidth = subgroupWidth;
    return {name, card, report};
}

enum class HasSubgroups { No, Yes };
enum class Memory { Shared, Own };

Profile intel(const std::string& name, const std::string& card, HasSubgroups subgroups, Memory memory,
              const Limits& limits) {
    DriverReport report = reportWith(limits);
    report.platform = "Intel(R) OpenCL";
    report.name = card;
    report.openClVersion = subgroups == HasSubgroups::Yes ? "OpenCL 3.0" : "OpenCL 1.2";
    if (subgroups == HasSubgroups::Yes) {
        report.extensions = "cl_intel_subgroups cl_intel_required_subgroup_size cl_khr_subgroup_shuffle cl_khr_fp16";
        report.smallestSubgroup = 8;
    }
    report.sharesHostMemory = memory == Memory::Shared;
    return {name, card, report};
}

Profile withXmx(Profile profile, int smallestSubgroup) {
    profile.report.extensions += " cl_intel_subgroup_matrix_multiply_accumulate";
    profile.report.smallestSubgroup = smallestSubgroup;
    return profile;
}

Profile nvidia(int computeCapability, const std::string& card, const Limits& limits) {
    DriverReport report = reportWith(limits);
    report.platform = "NVIDIA CUDA";
    report.name = card;
    report.openClVersion = "OpenCL 3.0";
    report.extensions = "cl_nv_device_attribute_query";
    report.subgroupWidth = 32;
    report.computeCapability = computeCapability;
    return {"sm_" + std::to_string(computeCapability), card, report};
}

} // namespace

// An integrated GPU's memory is a share of the host's, which is taken to be 8 GB.
const std::vector<Profile>& profiles() {
    static const auto& all = *new std::vector<Profile>{
        amd("gfx802", "AMD Radeon R9 380", 64, {28, 970, 256, 32, 1740, 2048}),
        amd("gfx803", "AMD Radeon RX 580", 64, {36, 1340, 256, 32, 3480, 4096}),
        amd("gfx900", "AMD Radeon RX Vega 56", 64, {56, 1471, 256, 64, 6950, 8176}),
        amd("gfx1030", "AMD Radeon RX 6800 XT", 32, {36, 2250, 256, 64, 13900, 16368}),
        amd("gfx942", "AMD Instinct MI300X", 64, {304, 2100, 256, 64, 167000, 196592}),
        amd("gfx1100", "AMD Radeon RX 7900 XTX", 32, {48, 2371, 256, 64, 20876, 24560}),
        amd("gfx1200", "AMD Radeon RX 9060 XT", 32, {16, 2530, 256, 64, 13858, 16304}),
        intel("haswell", "Intel HD Graphics 4600", HasSubgroups::No, Memory::Shared, {20, 1200, 512, 64, 384, 1536}),
        intel("gen9", "Intel HD Graphics 530", HasSubgroups::Yes, Memory::Shared, {24, 1150, 256, 64, 3200, 6400}),
        intel("xe_lp", "Intel Iris Xe Graphics", HasSubgroups::Yes, Memory::Shared, {96, 1300, 512, 64, 3200, 6400}),
        withXmx(intel("arc", "Intel Arc A770", HasSubgroups::Yes, Memory::Own, {512, 2400, 1024, 64, 4095, 15470}), 8),
        withXmx(intel("xe2", "Intel Arc B580", HasSubgroups::Yes, Memory::Own, {160, 2850, 1024, 128, 11605, 11605}),
                16),
        nvidia(61, "NVIDIA GeForce GTX 1080", {20, 1733, 1024, 48, 2048, 8192}),
        nvidia(75, "NVIDIA GeForce RTX 2060", {30, 1680, 1024, 48, 1536, 6144}),
        nvidia(86, "NVIDIA GeForce RTX 3060", {28, 1777, 1024, 48, 3072, 12288}),
        nvidia(90, "NVIDIA H100", {132, 1980, 1024, 48, 20270, 81080}),
    };
    return all;
}

const Profile& profileNamed(const std::string& name) {
    std::string names;
    for (const Profile& profile : profiles()) {
        if (profile.name == name)
            return profile;
        names += (names.empty() ? "" : ", ") + profile.name;
    }
    fail("no device profile is named '" + name + "'. Choose one of " + names);
}

} // namespace cv::ocl4dnn_ext
