// How an H100's kernels are chosen for a whole network, beyond each job's own ranking.
#include "real_devices.hpp"

#include "api/stub_net.hpp"
#include "compiler/chain_plan.hpp"
#include "compiler/chain_selection.hpp"
#include "compiler/fused_pairs.hpp"
#include "compiler/joint_selection.hpp"
#include "device/calibration.hpp"
#include "device/profiles.hpp"
#include "ops/elementwise/expression_code.hpp"
#include "ops/optimize.hpp"
#include "runtime/options.hpp"
#include "support/platform.hpp"
#include "support/seeded_networks.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext {
namespace {

Target h100() {
    return targetFor({}, absentDevice(realDevice("h100")));
}

struct Ranked {
    Ranked(const support::NetBuilder& builder, int side, const Target& on, ElementType type = ElementType::Float32)
        : target(on), net(builder.build()), model(modelOf(net)) {
        Graph graph =
            model->requestFor({Format{{1, 3, side, side}}}, net.getUnconnectedOutLayers()).makeGraph(Processor::Device);
        optimize(graph, type);
        schedule = place(std::move(graph));
        choices = fuseAndRank(schedule, target);
    }

    const Recipe& recipeOf(size_t job) const {
        return choices[job].first()->outline(schedule.jobs[job], target.traits);
    }

    int misfitsOf(int chainSize) const {
        int count = 0;
        for (size_t job = 0; job < choices.size(); ++job)
            count += !suitsChain(recipeOf(job).launches.back(), chainSize, target.traits);
        return count;
    }

    size_t programCount() const {
        std::set<std::string> programs;
        for (size_t job = 0; job < choices.size(); ++job)
            programs.insert(programsOf(recipeOf(job)));
        return programs.size();
    }

    double microseconds() const {
        double total = 0;
        for (const Choice& choice : choices)
            total += choice.first()->microseconds;
        return total;
    }

    void weigh(Precedents precedents = {}) { weighTogether(schedule.jobs, choices, target, precedents); }

    const Target& target;
    dnn::Net net;
    std::unique_ptr<Reader> model;
    Schedule schedule;
    std::vector<Choice> choices;
};

TEST(Hopper, ChoosesSmallLayersKernelsSoThatOneChainHoldsThemAll) {
    const Target target = h100();
    Ranked ranked(support::squeezeNet(), 160, target);
    ASSERT_GT(std::min(ranked.misfitsOf(512), ranked.misfitsOf(256)), 0);
    ranked.weigh();
    EXPECT_EQ(std::min(ranked.misfitsOf(512), ranked.misfitsOf(256)), 0);
}

// Fused depthwise convolutions and hungry tiles would leave it a narrow chain, in which most stages take two waves.
TEST(Hopper, KeepsMobileNetSsdInItsWidestChainByCalibrationAlone) {
    const support::ScopedVariable untuned("OPENCV_OCL4DNN_SHIPPED_TUNING", "0");
    Target target = h100();
    DeviceRates rates; // as an H100 measured them
    rates.multiplyAdds = 33.2e6;
    rates.matrixMultiplyAdds = {326e6, 324e6, 161e6};
    rates.localBytes = 39e6;
    rates.globalBytes = 12e6;
    rates.launches = 0.19;
    target.traits = withRates(target.traits, rates);
    for (const ElementType type : {ElementType::Float32, ElementType::Float16}) {
        Ranked ranked(support::mobileNetSsd(), 300, target, type);
        ranked.weigh();
        // The last is the detection step.
        for (size_t job = 0; job + 1 < ranked.choices.size(); ++job)
            EXPECT_TRUE(isChainable(ranked.schedule.jobs[job], *ranked.choices[job].first(), target.traits))
                << describe(ranked.schedule.jobs[job]);
    }
}

TEST(SharedPrograms, AreFewerAtAFirstSizeAndCostLittleTime) {
    const Target target = h100();
    Ranked later(support::mobileNetSsd(), 256, target);
    later.weigh({{"a configuration of an earlier size"}});
    Ranked first(support::mobileNetSsd(), 256, target);
    first.weigh();
    EXPECT_LT(first.programCount(), later.programCount());
    EXPECT_LE(first.microseconds(), 1.02 * later.microseconds());
    EXPECT_LE(first.misfitsOf(512), later.misfitsOf(512));
}

TEST(SharedPrograms, LeaveTuningAlone) {
    const Target target = h100();
    Ranked ranked(support::mobileNetSsd(), 300, target);
    ranked.weigh();
    for (const Choice& choice : ranked.choices)
        EXPECT_NE(choice.first()->origin, Origin::CostModel) << choice.first()->text();
}

TEST(SharedPrograms, ServeAResidualOnEitherSideOfASum) {
    const Expression result = Expression::input(0);
    const Expression side = Expression::input(1);
    const auto textOf = [](const Expression& each) { return codeOf(each, {{ElementType::Float32, ADJACENT}}).text; };
    EXPECT_EQ(textOf(side + result), textOf(result + side));
    EXPECT_EQ(textOf(side * (result + 2)), textOf((result + 2) * side));
    EXPECT_NE(textOf(side - result), textOf(result - side));
}

TEST(Families, ThatClaimOneLayoutPackAJobsWeightsAlike) {
    const Target target = h100();
    const Ranked ranked(support::vggSsd300(), 300, target);
    std::set<std::string> claimants;
    for (const Job& job : ranked.schedule.jobs) {
        std::map<const Family*, std::string> layouts;
        for (const Configuration& each : target.configurationsFor(job)) {
            if (!each.family->hasOneLayout)
                continue;
            claimants.insert(each.family->name);
            std::string layout;
            for (const DeviceData* data : each.outline(job, target.traits).data())
                layout += data->holdsWeights ? data->key : "";
            EXPECT_EQ(layouts.try_emplace(each.family, layout).first->second, layout) << each.text();
        }
    }
    EXPECT_GE(claimants.size(), 4U);
}

} // namespace
} // namespace cv::ocl4dnn_ext
