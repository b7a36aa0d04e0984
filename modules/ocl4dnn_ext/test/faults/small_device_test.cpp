// Whatever device is chosen reports 256 MB, and refuses to allocate more.
#include "faulty_driver.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/seeded_networks.hpp"

#include <gtest/gtest.h>
#include <opencv2/ocl4dnn_ext.hpp>

namespace {

namespace engine = cv::ocl4dnn_ext;

TEST(SmallDevice, RunsVggSsd300AndRefusesABatchThatCannotFit) {
    faulty_driver::replug();
    faulty_driver::settings().memoryBytes = size_t{256} << 20;
    faulty_driver::settings().largestAllocation = size_t{64} << 20;
    support::Model model = support::seededModel(support::vggSsd300, {300, 300});
    cv::dnn::Net net = model.freshNet();
    engine::Options options;
    options.strict = true;
    options.cacheDirectory = (support::scratchFolder() / "small device").string();
    engine::accelerate(net, options);

    net.setInput(model.input(model.size(), 4));
    try {
        net.forward();
        ADD_FAILURE() << "one layer's output is larger than the largest allocation";
    } catch (const cv::Exception& error) {
        EXPECT_NE(error.err.find("smaller input"), std::string::npos) << error.err;
    }

    net.setInput(model.input(model.size()));
    EXPECT_EQ(model.reference(model.size()).compare({net.forward()}).mismatch, "");
    const engine::Report report = engine::report(net);
    EXPECT_GT(report.launches, 0);
    EXPECT_GE(faulty_driver::ledger().peakBytes, report.weightBytes + report.workingBytes);
    std::cout << report.device << ": at most " << (faulty_driver::ledger().peakBytes >> 20) << " MB in use\n";
}

} // namespace
