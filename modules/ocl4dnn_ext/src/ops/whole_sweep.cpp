#include "whole_sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

std::vector<OperationSweep> operationSweeps() {
#define OPERATION(name) name##Sweep(),
    return {
#include "operations.def"
    };
#undef OPERATION
}

void sweepOnSubgroups(Sweep& sweep, const Subgroups& subgroups, bool inHalves) {
    Target target = sweep.withSubgroups(subgroups);
    for (const OperationSweep& each : operationSweeps())
        if (each.onSubgroups)
            each.onSubgroups(sweep, target, inHalves);
}

void sweepBothPrecisions(Sweep& sweep) {
    const DeviceTraits& traits = sweep.native().traits;
    if (traits.subgroups || traits.isCpu)
        for (const bool inHalves : {false, true})
            sweepOnSubgroups(sweep, traits.subgroups ? traits.subgroups : Subgroups{SubgroupVariant::Emulated, 8},
                             inHalves);
}

} // namespace

std::vector<SweepCase> sweepCases() {
    std::vector<SweepCase> all;
    for (const OperationSweep& each : operationSweeps())
        all.insert(all.end(), each.cases.begin(), each.cases.end());
    all.push_back({"Subgroups", "BothPrecisions", sweepBothPrecisions});
    return all;
}

void sweepSubgroupKernels(Sweep& sweep, const Subgroups& subgroups) {
    sweepOnSubgroups(sweep, subgroups, false);
}

} // namespace cv::ocl4dnn_ext::test
