// The shipped tuning must stay usable as kernels, their descriptions and the graph's passes change.
#include "perf/schedules.hpp"

#include "compiler/fused_pairs.hpp"
#include "device/device_choice.hpp"
#include "device/matrix_units.hpp"
#include "ops/registration.hpp"

#include <gtest/gtest.h>

#include <regex>

namespace cv::ocl4dnn_ext {
namespace {

// Only choices are made, so any device can stand in.
Target targetLike(const std::string& name, bool usesSubgroups) {
    Target target(chooseDevice(""), allFamilies(), "", false);
    target.configurations = ConfigurationCache("", {name, "sm_90", "any driver"});
    target.isPortable = !usesSubgroups;
    target.traits = {false, 132, 1980, 128, 4, 1024, size_t{usesSubgroups ? 96U : 48U} << 10, SIZE_MAX, SIZE_MAX};
    if (usesSubgroups)
        target.traits.subgroups = {SubgroupVariant::Nvidia, 32};
    target.traits.matrixInstruction = matrixInstruction(MatrixKind::Ampere);
    target.traits.hasMatrixUnits = target.traits.hasWarpgroups = usesSubgroups;
    return target;
}

TEST(ShippedTuning, CoversEveryJobOfItsNetworksWithTodaysKernels) {
    const std::regex tuned("(mobilenet|vgg|squeezenet)-(fp32|fp16|batch8|portable|8-streams)");
    int jobs = 0;
    for (const perf::Row& row : perf::allRows()) {
        if (!std::regex_match(row.id, tuned))
            continue;
        const Schedule schedule = perf::scheduleOf(row);
        for (const auto& [name, origin] : {std::pair("NVIDIA H100 80GB HBM3", Origin::ShippedTuning),
                                           std::pair("NVIDIA H200", Origin::ArchitectureTuning)}) {
            const Target target = targetLike(name, row.subgroups);
            for (const Job& job : jobsToTune(schedule, target)) {
                const Choice choice = rankConfigurations(job, target);
                EXPECT_EQ(choice.configurations.at(0).origin, origin) << row.id << ": " << describe(job);
                EXPECT_EQ(choice.fallbackReasons, std::vector<std::string>()) << row.id << ": " << describe(job);
                ++jobs;
            }
        }
    }
    EXPECT_GT(jobs, 500);
}

} // namespace
} // namespace cv::ocl4dnn_ext
