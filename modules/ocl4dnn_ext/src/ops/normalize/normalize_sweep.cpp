#include "normalize.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

void sweepNormalize(Sweep& sweep) {
    const std::vector<Job> euclidean{scaledAndShifted(jobOf(Normalize{{3, 3}, 2, 1e-10F}, {2, 3, 5, 7})),
                                     jobOf(Normalize{{1, 3}, 2, 0.5F}, {3, 4, 9, 11}),
                                     jobOf(Normalize{{1, 1}, 2, 0}, {2, 70, 3})};
    for (const int team : {1, 32})
        sweep.run("normalize", {{"TEAM", team}}, euclidean);
    sweep.run("normalize", {{"TEAM", 8}}, {inHalves(jobOf(Normalize{{1, 1}, 1, 0}, {5, 19}))});
}

void sweepOnSubgroups(Sweep& sweep, Target& target, bool isHalf) {
    const Job job = jobOf(Normalize{{1, 1}}, {7, 131});
    sweep.run("normalize", subgroupTeam(target), {isHalf ? inHalves(job) : job}, target);
}

} // namespace

OperationSweep normalizeSweep() {
    return {{{"Normalize", "ChannelsAndWholeImages", sweepNormalize}}, sweepOnSubgroups};
}

} // namespace cv::ocl4dnn_ext::test
