// The kernels on subgroup.h. OCL4DNN_TEST_EXPECT_LANES names the version that a runtime must run at every width.
#include "harness.hpp"

#include "device/abilities.hpp"

#include <cstdlib>
#include <iostream>

namespace cv::ocl4dnn_ext::test {
namespace {

void sweepSubgroupKernels(const Subgroups& subgroups) {
    std::cout << "Running with " << definesFor(subgroups).text() << '\n';
    test::sweepSubgroupKernels(testSweep(), subgroups);
}

TEST(Subgroups, TheProbeFindsTheExpectedVersion) {
    const std::map<std::string, SubgroupVariant> variants{{"none", SubgroupVariant::None},
                                                          {"intel", SubgroupVariant::Intel},
                                                          {"khronos_shuffle", SubgroupVariant::KhronosShuffle},
                                                          {"khronos", SubgroupVariant::Khronos},
                                                          {"nvidia", SubgroupVariant::Nvidia},
                                                          {"amd", SubgroupVariant::Amd}};
    const Subgroups found = native().traits.subgroups;
    EXPECT_EQ(static_cast<bool>(found), !plausibleSubgroups(native().device).empty());
    if (const char* expected = std::getenv("OCL4DNN_TEST_EXPECT_LANES")) {
        EXPECT_EQ(found.variant, variants.at(expected));
    }
    EXPECT_FALSE(Target(native().device, allFamilies(), "", false).traits.subgroups);
}

TEST(Subgroups, EveryWidth) {
    const bool isNative = static_cast<bool>(native().traits.subgroups);
    // A GPU has its own widths, but a runtime on the CPU has them all.
    const bool needsAll = native().traits.isCpu && std::getenv("OCL4DNN_TEST_EXPECT_LANES") != nullptr;
    int widths = 0;
    for (const int width : isNative ? Shape{8, 16, 32, 64} : Shape{8, 64}) {
        Subgroups subgroups = isNative ? native().traits.subgroups : Subgroups{SubgroupVariant::Emulated};
        const bool hasFixedWidth =
            subgroups.variant == SubgroupVariant::Nvidia || subgroups.variant == SubgroupVariant::Amd;
        if (hasFixedWidth && width != subgroups.width)
            continue;
        subgroups.width = width;
        if (!subgroupsWork(native().device, native().programs, subgroups)) {
            EXPECT_FALSE(needsAll) << "the probe fails at width " << width;
            continue;
        }
        sweepSubgroupKernels(subgroups);
        ++widths;
    }
    EXPECT_GT(widths, 0);
}

// The probe never picks it on a driver that has Intel's version too.
TEST(Subgroups, KhronosWithShuffle) {
    if (!native().device.hasExtension("cl_khr_subgroup_shuffle") || !native().traits.subgroups)
        GTEST_SKIP() << "the device lacks cl_khr_subgroup_shuffle";
    Subgroups subgroups = native().traits.subgroups;
    subgroups.variant = SubgroupVariant::KhronosShuffle;
    ASSERT_TRUE(subgroupsWork(native().device, native().programs, subgroups));
    sweepSubgroupKernels(subgroups);
}

TEST(Subgroups, KhronosWithoutShuffle) {
    if (!native().device.hasExtension("cl_khr_subgroups") || !native().traits.subgroups)
        GTEST_SKIP() << "the device lacks cl_khr_subgroups";
    Subgroups subgroups = native().traits.subgroups;
    subgroups.variant = SubgroupVariant::Khronos;
    ASSERT_TRUE(subgroupsWork(native().device, native().programs, subgroups));
    sweepSubgroupKernels(subgroups);
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
