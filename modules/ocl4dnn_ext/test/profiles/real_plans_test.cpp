// What the engine makes of real devices' reports: their traits, their kernels, and the names that key their tuning.
#include "planning.hpp"
#include "real_devices.hpp"

#include "device/abilities.hpp"
#include "device/calibration.hpp"
#include "device/profiles.hpp"
#include "device/warpgroups.hpp"
#include "store/configuration_cache.hpp"
#include "support/platform.hpp"
#include "support/seeded_networks.hpp"

#include <gtest/gtest.h>

#include <set>

namespace cv::ocl4dnn_ext {
namespace {

// The family that computes `layer`, whether or not it goes through Winograd's transform.
std::string familyOf(const std::string& layer, const std::vector<ForeseenStep>& steps) {
    for (const ForeseenStep& step : steps) {
        if (std::count(step.layers.begin(), step.layers.end(), layer) > 0) {
            const std::string family = step.kernel.substr(0, step.kernel.find(' '));
            return family.rfind("winograd_", 0) == 0 ? family.substr(family.find('_') + 1) : family;
        }
    }
    return "no step";
}

DeviceTraits abilitiesOf(Device& device) {
    return probeAbilities(device, ProgramCache("", device.identity()));
}

// Between layers that keep its tensors off the host. It is dilated, so that the kernels are compared without Winograd's
// transform, which on a GeForce about makes up for the matrix units.
dnn::Net largeConvolution() {
    support::NetBuilder builder;
    builder.convolution("first", builder.input(), 3, 256, {{"kernel_size", 1}});
    builder.convolution("large", builder.add("ReLU", "relu1", {"first"}), 256, 256,
                        {{"kernel_size", 3}, {"pad", 2}, {"dilation", 2}});
    builder.convolution("last", builder.add("ReLU", "relu2", {"large"}), 256, 8, {{"kernel_size", 1}});
    return builder.build();
}

struct Expected {
    const char* device;
    const char* inFp32;
    const char* inFp16;
    SubgroupVariant variant;
    int subgroupWidth;
    bool sharesHostMemory;
    double teraflops; // the usual figure for its clock, without RDNA3's dual issue; zero where there is none
};

using Lanes = SubgroupVariant;
// clang-format off
constexpr Expected expectations[] = {
    {"titan_xp",        "tiled",    "tiled",    Lanes::Nvidia,         32, false, 12.1},
    {"gtx_1660_ti",     "tiled",    "tiled",    Lanes::Nvidia,         32, false, 4.9},
    {"t4",              "tiled",    "matrix",   Lanes::Nvidia,         32, false, 8.1},
    {"rtx_3060",        "tiled",    "matrix",   Lanes::Nvidia,         32, false, 12.7},
    {"rtx_4090",        "tiled",    "matrix",   Lanes::Nvidia,         32, false, 82.6},
    {"h100",            "warpgroup_matrix", "warpgroup_matrix", Lanes::Nvidia, 32, false, 66.9},
    {"b200",            "matrix",   "matrix",   Lanes::Nvidia,         32, false, 74.5},
    {"rx_580",          "tiled",    "tiled",    Lanes::Amd,            64, false, 6.5},
    {"rx_580_windows",  "tiled",    "tiled",    Lanes::Khronos,        64, false, 6.2},
    {"vega_64_windows", "tiled",    "tiled",    Lanes::Khronos,        64, false, 13.4},
    {"vega_8",          "tiled",    "tiled",    Lanes::Amd,            64, true,  1.13},
    {"rx_6800",         "tiled",    "tiled",    Lanes::Amd,            32, false, 19},
    {"rx_7700_xt",      "tiled",    "matrix",   Lanes::Amd,            32, false, 15.4},
    {"rx_9070_xt",      "tiled",    "matrix",   Lanes::Amd,            32, false, 19.7},
    {"strix_halo",      "tiled",    "matrix",   Lanes::Amd,            32, true,  14.8},
    {"mi100",           "tiled",    "matrix",   Lanes::Amd,            64, false, 23.1},
    {"mi250x",          "tiled",    "matrix",   Lanes::Amd,            64, false, 47.9},
    {"rx_5500_mesa",    "tiled",    "tiled",    Lanes::KhronosShuffle, 32, false, 5.3},
    {"rx_570_mesa",     "tiled",    "tiled",    Lanes::KhronosShuffle, 64, false, 5.1},
    {"rx_6800_mesa",    "tiled",    "tiled",    Lanes::KhronosShuffle, 32, false, 19},
    {"rx_9070_xt_mesa", "tiled",    "tiled",    Lanes::KhronosShuffle, 32, false, 24.3},
    {"renoir_mesa",     "tiled",    "tiled",    Lanes::KhronosShuffle, 64, true,  1.43},
    {"vangogh_mesa",    "tiled",    "tiled",    Lanes::KhronosShuffle, 32, true,  1.6},
    {"rembrandt_mesa",  "tiled",    "tiled",    Lanes::KhronosShuffle, 32, true,  3.4},
    {"raphael_mesa",    "tiled",    "tiled",    Lanes::KhronosShuffle, 32, true,  0.56},
    {"phoenix_mesa",    "tiled",    "tiled",    Lanes::KhronosShuffle, 32, true,  4.1},
    {"strix_mesa",      "tiled",    "tiled",    Lanes::KhronosShuffle, 32, true,  5.9},
    {"uhd_630",         "subgroup", "subgroup", Lanes::Intel,          16, true,  0.44},
    {"iris_xe",         "subgroup", "subgroup", Lanes::Intel,          16, true,  2},
    {"arc_a750",        "subgroup", "matrix",   Lanes::Intel,          16, false, 17.2},
    {"arc_b580",        "subgroup", "matrix",   Lanes::Intel,          16, false, 14.6},
    {"lunar_lake",      "subgroup", "matrix",   Lanes::Intel,          16, true,  4},
    {"iris_xe_mesa",    "subgroup", "subgroup", Lanes::KhronosShuffle, 16, true,  2},
    {"arc_a750_mesa",   "subgroup", "subgroup", Lanes::KhronosShuffle, 16, false, 14.7},
    {"lunar_lake_mesa", "subgroup", "subgroup", Lanes::KhronosShuffle, 16, true,  0},
    {"iris_mac",        "tiled",    "tiled",    Lanes::None,           0,  true,  0.77},
    {"m1",              "tiled",    "tiled",    Lanes::None,           0,  true,  2.05},
    {"adreno_530",      "tiled",    "tiled",    Lanes::Khronos,        32, true,  0},
    {"adreno_650",      "tiled",    "tiled",    Lanes::Khronos,        64, true,  0},
    {"adreno_750",      "tiled",    "tiled",    Lanes::Khronos,        64, true,  0},
    {"mali_t628",       "direct",   "direct",   Lanes::None,           0,  true,  0},
    {"mali_g71",        "direct",   "direct",   Lanes::None,           0,  true,  0},
    {"mali_g610",       "direct",   "direct",   Lanes::KhronosShuffle, 16, true,  0.51},
};
// clang-format on

TEST(RealDevices, GetTheirKernelsAndSubgroups) {
    dnn::Net net = largeConvolution();
    for (const Expected& expected : expectations) {
        SCOPED_TRACE(expected.device);
        Device& device = absentDevice(realDevice(expected.device));
        EXPECT_EQ(familyOf("large", stepsOn(device, net, PRECISION_FP32, 75)), expected.inFp32);
        EXPECT_EQ(familyOf("large", stepsOn(device, net, PRECISION_FP16, 75)), expected.inFp16);
        const DeviceTraits traits = abilitiesOf(device);
        EXPECT_EQ(traits.subgroups.variant, expected.variant);
        EXPECT_EQ(traits.subgroups.width, expected.subgroupWidth);
        EXPECT_EQ(traits.sharesHostMemory, expected.sharesHostMemory);
        if (expected.teraflops > 0) {
            EXPECT_NEAR(traits.peakOperationsPerMicrosecond() / 1e6 / expected.teraflops, 1, 0.1);
        }
    }
}

TEST(RealDevices, GetTheirMatrixInstructions) {
    std::map<std::string, MatrixKind> kinds{
        {"t4", MatrixKind::Turing},        {"rtx_3060", MatrixKind::Ampere},  {"rtx_4090", MatrixKind::Ampere},
        {"b200", MatrixKind::Ampere},      {"rx_7700_xt", MatrixKind::Rdna3}, {"strix_halo", MatrixKind::Rdna3},
        {"rx_9070_xt", MatrixKind::Rdna4}, {"mi100", MatrixKind::Cdna},       {"mi250x", MatrixKind::Cdna},
        {"arc_a750", MatrixKind::Arc},     {"arc_b580", MatrixKind::Xe2},     {"lunar_lake", MatrixKind::Xe2},
        {"h100", MatrixKind::Ampere}};
    for (const auto& [key, report] : realDevices()) {
        const DeviceTraits traits = abilitiesOf(absentDevice(report));
        EXPECT_EQ(traits.hasMatrixUnits ? traits.matrixInstruction.kind : MatrixKind::None, kinds[key]) << key;
    }
}

TEST(RealDevices, TheTightestRunAWholeSsd) {
    dnn::Net net = support::mobileNetSsd().build();
    for (const char* key : {"rx_580_windows", "m1", "adreno_530", "mali_t628", "mali_g71"}) {
        Device& device = absentDevice(realDevice(key));
        for (const ForeseenStep& step : stepsOn(device, net, PRECISION_FP32)) {
            SCOPED_TRACE(std::string(key) + ": " + step.kernel);
            EXPECT_FALSE(step.programs.empty());
            for (const ProgramSource& program : step.programs) {
                EXPECT_EQ(program.kernel.find("reference"), std::string::npos);
                EXPECT_LE(program.defines["GROUP_SIZE"], device.reportedTraits().largestGroup);
            }
        }
    }
}

TEST(RealDevices, FalseClocksAreNotBelieved) {
    for (const char* key : {"adreno_650", "mali_g71", "iris_xe_mesa"})
        EXPECT_GE(traitsOf(realDevice(key)).megahertz, 500) << key;
    EXPECT_FALSE(traitsOf(realDevice("m1")).hasRightEvents);
    EXPECT_TRUE(traitsOf(realDevice("iris_mac")).hasRightEvents);
}

TEST(RealDevices, EachHasATuningKeyOfItsOwn) {
    std::set<std::string> names;
    for (const auto& [key, report] : realDevices()) {
        const DeviceIdentity identity = identityOf(report);
        EXPECT_TRUE(names.insert(identity.name).second) << key;
        EXPECT_EQ(identity.sharedName.empty() ? identity.name : identity.sharedName, report.name);
    }
    EXPECT_EQ(identityOf(realDevice("adreno_650")).name, "QUALCOMM Adreno(TM) 650");
    EXPECT_EQ(identityOf(realDevice("adreno_750")).name, "QUALCOMM Adreno(TM) 750");
    EXPECT_EQ(identityOf(realDevice("m1")).name, "Apple M1 (8 cores)");
}

TEST(RealDevices, FindTuningStoredUnderTheDriversName) {
    const std::filesystem::path folder = support::scratchFolder() / "tuning by name";
    const auto cacheOf = [&](const char* key) { return ConfigurationCache(folder, identityOf(realDevice(key)), {}); };
    const auto tunedOn = [&](const char* key) {
        const TuningLookup lookup = cacheOf(key).find("operation");
        return lookup.entries.empty() ? "" : lookup.entries[0].configuration;
    };
    for (const char* key : {"adreno_650", "m1", "mali_t628", "rembrandt_mesa"}) {
        EXPECT_EQ(tunedOn(key), "");
        ConfigurationCache(folder, {realDevice(key).name, "", "1"}, {}).store("operation", {"earlier", "version 1", 1});
        EXPECT_EQ(tunedOn(key), "earlier") << key;
    }
    cacheOf("adreno_650").store("operation", {"own", "version 1", 1});
    EXPECT_EQ(tunedOn("adreno_650"), "own");
    EXPECT_EQ(tunedOn("adreno_530"), "earlier");
    EXPECT_EQ(tunedOn("adreno_750"), "");
}

TEST(Hopper, GetsItsInstructionsBackFromTheComments) {
    const std::string hidden = ".target sm_90, texmode_independent\n/*@wgmma.fence.sync.aligned;@*/ /* other */";
    const Bytes opened = withHopperInstructions({hidden.begin(), hidden.end()});
    EXPECT_EQ(std::string(opened.begin(), opened.end()),
              ".target sm_90a, texmode_independent\n   wgmma.fence.sync.aligned;    /* other */");
}

void expectMatrixUnitsOnlyForHalves(const support::NetBuilder& builder, const support::Names& largeLayers) {
    dnn::Net net = builder.build();
    Device& device = absentDevice(profileNamed("sm_86"));
    const std::vector<ForeseenStep> floats = stepsOn(device, net, PRECISION_FP32);
    const std::vector<ForeseenStep> halves = stepsOn(device, net, PRECISION_FP16);
    for (const std::string& layer : largeLayers) {
        const std::string portable = familyOf(layer, floats);
        EXPECT_TRUE(portable == "tiled" || portable == "streamed") << layer << ": " << portable;
        EXPECT_EQ(familyOf(layer, halves), "matrix") << layer;
    }
    for (const ForeseenStep& step : floats)
        EXPECT_EQ(step.kernel.find("matrix"), std::string::npos) << step.layers[0];
}

TEST(Rtx3060, TakesMatrixUnitsOnlyForHalvesInMobileNetSsd) {
    support::Names layers;
    for (int block = 2; block <= 13; ++block)
        layers.push_back("conv" + std::to_string(block));
    expectMatrixUnitsOnlyForHalves(support::mobileNetSsd(), layers);
}

TEST(Rtx3060, TakesMatrixUnitsOnlyForHalvesInVggSsd) {
    expectMatrixUnitsOnlyForHalves(support::vggSsd300(),
                                   {"conv1_2", "conv2_1", "conv2_2", "conv3_1", "conv3_2", "conv3_3", "conv4_1",
                                    "conv4_2", "conv4_3", "conv5_1", "conv5_2", "conv5_3", "fc6", "fc7"});
}

} // namespace
} // namespace cv::ocl4dnn_ext
