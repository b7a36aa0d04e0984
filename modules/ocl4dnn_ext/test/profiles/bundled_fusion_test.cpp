// A pooling can join the convolution before it or the one after it. A bundle holds the programs for only one way.
#include "real_devices.hpp"

#include "api/stub_net.hpp"
#include "compiler/fused_pairs.hpp"
#include "device/profiles.hpp"
#include "graph/basic_operations.hpp"
#include "ops/optimize.hpp"
#include "runtime/options.hpp"
#include "support/seeded_networks.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext {
namespace {

using Layers = std::vector<std::string>;

void addTo(Bundle& bundle, const Job& job, const Target& target) {
    const Configuration configuration = target.configurationsFor(job).at(0);
    bundle.prefer(target.tuningKeyOf(job), configuration.text());
    for (const ProgramSource& program : configuration.recipe(job, target.traits).programs())
        bundle.binaries[ProgramName::of(program)] = {0};
}

// The jobs that are bound, copies aside, with a bundle of those that compute these groups of layers.
std::vector<Layers> jobsWith(const std::vector<Layers>& bundled) {
    support::NetBuilder builder;
    builder.convolution("first", builder.input(), 3, 32, {{"kernel_size", 1}});
    builder.convolution("before", "first", 32, 32, {{"kernel_size", 3}, {"pad", 1}});
    builder.add("Pooling", "pool", {"before"}, {{"pool", "max"}, {"kernel_size", 2}, {"stride", 2}});
    builder.convolution("after", "pool", 32, 32, {{"kernel_size", 1}});
    dnn::Net net = builder.build();
    const std::unique_ptr<Reader> model = modelOf(net);
    Graph graph =
        model->requestFor({Format{{1, 3, 256, 256}}}, net.getUnconnectedOutLayers()).makeGraph(Processor::Device);
    optimize(graph, ElementType::Float32);
    Schedule schedule = place(std::move(graph));

    Target target = targetFor({}, absentDevice(realDevice("h100")));
    const auto bundle = std::make_shared<Bundle>();
    for (const Job& job : jobsToTune(schedule, target))
        if (std::count(bundled.begin(), bundled.end(), job.layers) != 0)
            addTo(*bundle, job, target);
    target.bundle = bundle;
    fuseAndRank(schedule, target);
    std::vector<Layers> jobs;
    for (const Job& job : schedule.jobs)
        if (!job.as<Elementwise>())
            jobs.push_back(job.layers);
    return jobs;
}

TEST(BundledFusion, IsKeptWhicheverWayItWent) {
    const std::vector<Layers> unprompted{{"first"}, {"before", "pool"}, {"after"}};
    ASSERT_EQ(jobsWith({}), unprompted);
    for (const std::vector<Layers>& jobs :
         {unprompted, {{"first"}, {"before"}, {"pool", "after"}}, {{"first"}, {"before"}, {"pool"}, {"after"}}})
        EXPECT_EQ(jobsWith(jobs), jobs);
}

} // namespace
} // namespace cv::ocl4dnn_ext
