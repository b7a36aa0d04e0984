// The present device runs the plan that another card would get, or its own.
#include "kernel_folder.hpp"

#include "device/profiles.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/platform.hpp"
#include "support/seeded_networks.hpp"

#include <gtest/gtest.h>
#include <nlohmann/json.hpp>

#include <cstdlib>

namespace cv::ocl4dnn_ext {
namespace {

using Steps = std::vector<std::pair<std::vector<std::string>, std::string>>;

// The parameter that stands for no profile.
constexpr const char* own = "own";

Steps stepsWrittenFor(const std::string& profile, const Options& options, dnn::Net net) {
    const std::filesystem::path folder = support::scratchFolder() / "kernels";
    Engine engine = profile == own ? Engine(options) : Engine(options, absentDevice(profileNamed(profile)));
    tool::writeKernelFolder(folder, engine, net, {{1, 3, 300, 300}});
    const auto index = nlohmann::json::parse(support::readText(folder / "kernels.json"));
    Steps steps;
    for (const auto& step : index.at("steps"))
        steps.emplace_back(step.at("layers"), step.at("kernel"));
    return steps;
}

Steps stepsIn(const Report& report) {
    Steps steps;
    for (const StepReport& step : report.steps) {
        EXPECT_EQ(step.fallbackReasons, std::vector<std::string>()) << step.kernel;
        steps.emplace_back(step.layers, step.kernel);
    }
    return steps;
}

class WholePlan : public testing::TestWithParam<std::string> {
protected:
    void SetUp() override {
        support::setVariable("OPENCV_OCL4DNN_PROFILE", GetParam() == own ? "" : GetParam().c_str());
    }
    void TearDown() override { support::setVariable("OPENCV_OCL4DNN_PROFILE", nullptr); }

    static void expectMatches(support::NetBuilder (*make)(), Precision precision) {
        support::Model model = support::seededModel(make, {300, 300});
        Options options;
        options.precision = precision;
        options.strict = true;
        options.cacheDirectory = (support::scratchFolder() / "cache").string();
        dnn::Net net = model.freshNet();
        accelerate(net, options);
        net.setInput(model.input(model.size()));
        const support::Reference reference = model.reference(model.size());
        std::vector<Mat> outputs;
        net.forward(outputs, reference.layers());
        const auto accuracy = precision == PRECISION_FP16 ? support::Accuracy::Fp16 : support::Accuracy::Fp32;
        EXPECT_EQ(reference.compare(outputs, accuracy).mismatch, "");

        const Report ran = report(net);
        std::cout << "Device: " << ran.device << ", driver " << ran.driver << '\n';
        EXPECT_EQ(ran.device.find(" as " + GetParam()) == std::string::npos, GetParam() == own);
        EXPECT_EQ(ran.precision, precision);
        EXPECT_EQ(ran.fallbackReasons, std::vector<std::string>());
        // Nothing emulates wgmma, so other kernels stand in for it.
        if (GetParam() != own &&
            absentDevice(profileNamed(GetParam())).reportedTraits().matrixInstruction.runsInWarpgroups)
            return;
        EXPECT_EQ(stepsIn(ran), stepsWrittenFor(GetParam(), options, model.freshNet()));
    }
};

TEST_P(WholePlan, MobileNetSsd) {
    expectMatches(support::mobileNetSsd, PRECISION_FP32);
}

TEST_P(WholePlan, MobileNetSsdInFp16) {
    expectMatches(support::mobileNetSsd, PRECISION_FP16);
}

TEST_P(WholePlan, VggSsd) {
    expectMatches(support::vggSsd300, PRECISION_FP32);
}

TEST_P(WholePlan, VggSsdInFp16) {
    expectMatches(support::vggSsd300, PRECISION_FP16);
}

std::vector<std::string> profileNames() {
    std::vector<std::string> names{own};
    for (const Profile& profile : profiles())
        names.push_back(profile.name);
    return names;
}

INSTANTIATE_TEST_SUITE_P(All, WholePlan, testing::ValuesIn(profileNames()),
                         [](const auto& instance) { return instance.param; });

} // namespace
} // namespace cv::ocl4dnn_ext
