#include "cumulative_sum.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

void sweepCumulativeSum(Sweep& sweep) {
    sweep.run("cumulative_sum", {{"TEAM", 1}}, {jobOf(CumulativeSum{0, true}, {37, 5})});
    sweep.run("cumulative_sum", {{"TEAM", 8}}, {scaledAndShifted(jobOf(CumulativeSum{1, false, true}, {2, 301, 11}))});
    sweep.run("cumulative_sum", {{"TEAM", 4}}, {inHalves(jobOf(CumulativeSum{1, true, true}, {70, 9}))});
}

void sweepOnSubgroups(Sweep& sweep, Target& target, bool isHalf) {
    if (!isHalf)
        sweep.run("cumulative_sum", subgroupTeam(target), {jobOf(CumulativeSum{1}, {7, 131})}, target);
}

} // namespace

OperationSweep cumulativeSumSweep() {
    return {{{"CumulativeSum", "BothWays", sweepCumulativeSum}}, sweepOnSubgroups};
}

} // namespace cv::ocl4dnn_ext::test
