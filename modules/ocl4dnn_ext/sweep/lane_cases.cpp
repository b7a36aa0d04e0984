// The kernels on subgroup.h.
#include "kernel_sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

// Softmax and detection, which never see halves, are left out.
void sweepInEitherPrecision(Sweep& sweep, Target& target, bool isHalf) {
    const int width = target.traits.subgroups.width;
    const auto run = [&](const Family& family, const Defines& tunables, const std::vector<Job>& jobs) {
        sweep.run(family, tunables, isHalf ? inHalves(jobs) : jobs, target);
    };
    run(subgroupFamily(), {{"ROWS", 4}, {"LANE_COLUMNS", 2}},
        {convolution({2, 5, 7, 37}, 70, square(3, 2, 1)), convolution({1, 3, 3, 6}, 9, {}, 3)});
    run(innerProductFamily(), {{"ROWS", 4}},
        {convolution({3, 1, 1, 203}, 13), convolution({1, 3, 3, 70}, 6, square(3, 2, 1))});
    run(depthwiseFamily(), {{"BLOCK_HEIGHT", 2}, {"BLOCK_WIDTH", 2}, {"VECTOR", 1}, {"LANES", width}},
        {depthwise({2, 5, 3, 128}, square(3, 1, 1))});
    run(normalizeFamily(), {{"TEAM", width}, {"LANES", width}}, {jobOf(Normalize{1, 1, 2, 0, {20}}, {7, 131})});
}

void bothPrecisions(Sweep& sweep) {
    const DeviceTraits& traits = sweep.native().traits;
    if (!traits.subgroups && !traits.isCpu)
        return;
    Target target = sweep.withSubgroups(traits.subgroups ? traits.subgroups : Subgroups{SubgroupVariant::Emulated, 8});
    sweepSubgroupKernels(sweep, target.traits.subgroups);
    sweepInEitherPrecision(sweep, target, true);
    sweep.run(winogradFamily(subgroupFamily()), {{"ROWS", 4}, {"LANE_COLUMNS", 1}},
              {convolution({1, 5, 6, 64}, 128, square(3, 1, 1))}, target);
}

} // namespace

void sweepSubgroupKernels(Sweep& sweep, const Subgroups& subgroups) {
    Target target = sweep.withSubgroups(subgroups);
    sweepInEitherPrecision(sweep, target, false);
    sweep.run(softmaxFamily(), {{"TEAM", subgroups.width}, {"LANES", subgroups.width}},
              {jobOf(Softmax{1}, {5, 21}), jobOf(Softmax{1}, {2, 203, 3})}, target);
    sweep.run(detectionFamily(), {{"GROUP_SIZE", subgroups.width}, {"LANES", subgroups.width}},
              {detection(2, 131, 3), detection(1, 900, 2)}, target);
}

std::vector<SweepCase> laneCases() {
    return {{"Subgroups", "BothPrecisions", bothPrecisions}};
}

} // namespace cv::ocl4dnn_ext::test
