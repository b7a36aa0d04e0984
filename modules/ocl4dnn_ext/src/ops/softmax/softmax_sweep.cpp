#include "softmax.hpp"
#include "tuning/sweep.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

void sweepSoftmax(Sweep& sweep) {
    sweep.runOffered({jobOf(Softmax{2}, {2, 37, 21}), jobOf(Softmax{1}, {3, 5, 7}), jobOf(Softmax{1}, {1, 1001}),
                      jobOf(Softmax{0}, {1, 9})},
                     sweep.asGpu(), isPlain);
    sweep.run("softmax", {{"TEAM", 4}}, {jobOf(Softmax{1, true}, {5, 11, 3})});
}

void sweepOnSubgroups(Sweep& sweep, Target& target, bool isHalf) {
    if (!isHalf)
        sweep.run("softmax", subgroupTeam(target), {jobOf(Softmax{1}, {5, 21}), jobOf(Softmax{1}, {2, 203, 3})},
                  target);
}

} // namespace

OperationSweep softmaxSweep() {
    return {{{"Softmax", "EachAxis", sweepSoftmax}}, sweepOnSubgroups};
}

} // namespace cv::ocl4dnn_ext::test
