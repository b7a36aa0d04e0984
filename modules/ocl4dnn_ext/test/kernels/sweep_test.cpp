// One test for each case of the sweep, and a check that the sweep leaves no kernel out.
#include "harness.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

class CaseTest : public testing::Test {
public:
    explicit CaseTest(const SweepCase& sweepCase) : case_(sweepCase) {}
    void TestBody() override { case_.run(testSweep()); }

private:
    SweepCase case_;
};

[[maybe_unused]] const bool areRegistered = [] {
    for (const SweepCase& each : sweepCases())
        testing::RegisterTest(each.suite, each.name, nullptr, nullptr, __FILE__, __LINE__,
                              [each]() -> testing::Test* { return new CaseTest(each); });
    return true;
}();

TEST(Sweep, ReachesEveryKernelInEachOfItsPrecisions) {
    if (!native().traits.isCpu)
        GTEST_SKIP() << "only a CPU emulates what it lacks";
    std::set<std::pair<std::string, bool>> reached;
    Sweep listing(native(), [&](const Trial& trial) {
        for (const Launch& launch : trial.configuration.recipe(trial.job, trial.target.traits).launches)
            reached.emplace(std::string(launch.program.kernel) + ".cl", trial.job.task().inputs[0].isHalf());
    });
    for (const SweepCase& each : sweepCases())
        each.run(listing);

    const std::set<std::string> ofNoFamily{
        "calibrate.cl",       "chain.cl",        "probe_chain.cl",      "occupy.cl", "preprocess.cl",
        "probe_subgroups.cl", "probe_matrix.cl", "probe_warpgroups.cl", "deliver.cl"};
    // ../training sweeps these.
    const std::set<std::string> ofTraining{"backward_step.cl", "noise.cl", "weight_gradient.cl", "window_spread.cl"};
    const std::set<std::string> neverInHalves{
        "group_detections.cl",   "rank_detections.cl", "region.cl",      "softmax.cl",      "region_suppression.cl",
        "suppress_reference.cl", "suppress.cl",        "scatter.cl",     "select_top.cl",   "rank_top.cl",
        "non_zero.cl",           "suppress_boxes.cl",  "grid_sample.cl", "best_classes.cl", "keep_best_boxes.cl"};
    for (const EmbeddedFile& file : kernelFiles()) {
        const std::string name(file.name);
        if (name.back() == 'h' || ofNoFamily.count(name) + ofTraining.count(name) != 0)
            continue;
        EXPECT_EQ(reached.count({name, false}), 1) << name << " needs a case in FP32";
        EXPECT_EQ(reached.count({name, true}) + neverInHalves.count(name), 1) << name << " needs a case in FP16";
    }
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
