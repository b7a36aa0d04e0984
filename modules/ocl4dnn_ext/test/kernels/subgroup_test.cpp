// The kernels on opencl/lanes.h. OCL4DNN_TEST_EXPECT_LANES names the version that a runtime must run at every width.
#include "sweep.hpp"

#include "device/abilities.hpp"

#include <cstdlib>
#include <iostream>

namespace cv::ocl4dnn_ext::test {
namespace {

void sweepLaneKernels(const Lanes& lanes) {
    std::cout << "Running with " << definesFor(lanes).text() << '\n';
    test::sweepLaneKernels(testSweep(), lanes);
}

TEST(Subgroups, TheProbeFindsTheExpectedVersion) {
    const std::map<std::string, LaneVariant> variants{{"none", LaneVariant::None},
                                                      {"intel", LaneVariant::Intel},
                                                      {"khronos_shuffle", LaneVariant::KhronosShuffle},
                                                      {"khronos", LaneVariant::Khronos},
                                                      {"nvidia", LaneVariant::Nvidia},
                                                      {"amd", LaneVariant::Amd}};
    const Lanes found = native().traits.lanes;
    EXPECT_EQ(static_cast<bool>(found), !plausibleLanes(native().device).empty());
    if (const char* expected = std::getenv("OCL4DNN_TEST_EXPECT_LANES")) {
        EXPECT_EQ(found.variant, variants.at(expected));
    }
    EXPECT_FALSE(Target(native().device, "", false).traits.lanes);
}

TEST(Subgroups, EveryWidth) {
    const bool isNative = static_cast<bool>(native().traits.lanes);
    // A GPU has its own widths, but a runtime on the CPU has them all.
    const bool needsAll = native().traits.isCpu && std::getenv("OCL4DNN_TEST_EXPECT_LANES") != nullptr;
    int widths = 0;
    for (const int width : isNative ? Shape{8, 16, 32, 64} : Shape{8, 64}) {
        Lanes lanes = isNative ? native().traits.lanes : Lanes{LaneVariant::Emulated};
        const bool hasFixedWidth = lanes.variant == LaneVariant::Nvidia || lanes.variant == LaneVariant::Amd;
        if (hasFixedWidth && width != lanes.width)
            continue;
        lanes.width = width;
        if (!lanesWork(native().device, native().programs, lanes)) {
            EXPECT_FALSE(needsAll) << "the probe fails at width " << width;
            continue;
        }
        sweepLaneKernels(lanes);
        ++widths;
    }
    EXPECT_GT(widths, 0);
}

// The probe never picks it on a driver that has Intel's version too.
TEST(Subgroups, KhronosWithShuffle) {
    if (!native().device.hasExtension("cl_khr_subgroup_shuffle") || !native().traits.lanes)
        GTEST_SKIP() << "the device lacks cl_khr_subgroup_shuffle";
    Lanes lanes = native().traits.lanes;
    lanes.variant = LaneVariant::KhronosShuffle;
    ASSERT_TRUE(lanesWork(native().device, native().programs, lanes));
    sweepLaneKernels(lanes);
}

TEST(Subgroups, KhronosWithoutShuffle) {
    if (!native().device.hasExtension("cl_khr_subgroups") || !native().traits.lanes)
        GTEST_SKIP() << "the device lacks cl_khr_subgroups";
    Lanes lanes = native().traits.lanes;
    lanes.variant = LaneVariant::Khronos;
    ASSERT_TRUE(lanesWork(native().device, native().programs, lanes));
    sweepLaneKernels(lanes);
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
