#include "perf/measure.hpp"

#include "perf/timing.hpp"
#include "support/platform.hpp"

#include <opencv2/core/ocl.hpp>

#include <algorithm>
#include <cstdlib>

namespace perf {
namespace {

namespace engine = cv::ocl4dnn_ext;

//! One row's input and its right answer.
class Frame {
public:
    explicit Frame(const Row& row)
        : input_(row.model->input(row.size, row.batch)), reference_(row.model->reference(row.size, row.batch)),
          layers_(reference_.layers()), accuracy_(row.accuracy) {}

    void run(cv::dnn::Net& net) {
        copyTimes_.push_back(millisecondsOf([&] { net.setInput(input_); }));
        if (layers_.size() == 1)
            outputs_.assign(1, net.forward(layers_[0]));
        else
            net.forward(outputs_, layers_);
    }

    support::Comparison checkLastRun() const { return reference_.compare(outputs_, accuracy_); }

    //! `net` must have run once.
    Timing median(cv::dnn::Net& net) {
        const double milliseconds = medianMilliseconds([&] { run(net); });
        std::sort(copyTimes_.begin(), copyTimes_.end());
        return {milliseconds, checkLastRun(), copyTimes_[copyTimes_.size() / 2]};
    }

private:
    cv::Mat input_;
    support::Reference reference_;
    support::Names layers_;
    support::Accuracy accuracy_;
    std::vector<cv::Mat> outputs_;
    std::vector<double> copyTimes_;
};

double deviceMilliseconds(const engine::Report& report, const std::string& layer) {
    double microseconds = 0;
    for (const engine::StepReport& step : report.steps)
        if (std::find(step.layers.begin(), step.layers.end(), layer) != step.layers.end())
            microseconds += step.microseconds;
    if (microseconds == 0)
        CV_Error(cv::Error::StsError, "the profile has no time for " + layer);
    return microseconds / 1000;
}

} // namespace

Measurement measureEngine(const Row& row, double tuningSeconds, bool withSteps) {
    Frame frame(row);
    engine::Options options;
    options.precision = row.accuracy == support::Accuracy::Fp16 ? engine::PRECISION_FP16 : engine::PRECISION_FP32;
    options.subgroups = row.subgroups;
    options.tuningSeconds = tuningSeconds;
    cv::dnn::Net net = row.model->freshNet();
    engine::accelerate(net, options);

    Measurement result;
    result.firstForwardSeconds = millisecondsOf([&] { frame.run(net); }) / 1000;
    engine::profile(net, 1); // which waits for the chains that a stream would get after a few seconds
    result.timing = frame.median(net);
    result.report = engine::report(net);
    if (withSteps || row.timed == Timed::DetectionOutput) {
        constexpr double profiledMilliseconds = 300;
        const double runs = std::clamp<double>(profiledMilliseconds / result.timing.milliseconds, 3, 20);
        result.report = engine::profile(net, static_cast<int>(runs));
    }
    if (row.timed == Timed::DetectionOutput)
        result.timing.milliseconds = deviceMilliseconds(result.report, "detection_out");
    return result;
}

SamplingCost measureSampling(const Row& row) {
    Frame frame(row);
    SamplingCost cost;
    std::array<cv::dnn::Net, 2> nets;
    const auto start = [&](bool samples) {
        engine::Options options;
        options.precision = engine::PRECISION_FP16;
        options.fp16Sampling = samples;
        engine::accelerate(nets[samples] = row.model->freshNet(), options);
        return millisecondsOf([&] { frame.run(nets[samples]); });
    };
    // Each alone, so that it finds the programs built but no weights on the device.
    std::array<std::array<double, 5>, 2> firstFrames{};
    for (size_t turn = 0; turn < 2 * firstFrames[0].size(); ++turn) {
        firstFrames[turn % 2][turn / 2] = start(turn % 2 == 1);
        nets = {};
    }
    for (const bool samples : {false, true}) {
        std::sort(firstFrames[samples].begin(), firstFrames[samples].end());
        cost.firstFrame[samples] = firstFrames[samples][firstFrames[samples].size() / 2];
    }
    // Two equal Nets differ by some tenths of a percent, so each is made first once.
    for (const bool first : {false, true}) {
        nets = {};
        for (const bool samples : {first, !first}) {
            start(samples);
            engine::profile(nets[samples], 1);
        }
        // In turns, so that both meet the same state of the machine.
        for (int turn = 0; turn < 2 * SamplingCost::frames; ++turn) {
            const size_t samples = (turn + turn / 2) % 2;
            const double share = millisecondsOf([&] { frame.run(nets[samples]); }) / 2;
            cost.laterFrames[samples] += share;
            if (turn / 2 < SamplingCost::earlyFrames)
                cost.earlyFrame[samples] += share / SamplingCost::earlyFrames;
        }
    }
    frame.run(nets[1]);
    cost.check = frame.checkLastRun();
    cost.report = engine::report(nets[1]);
    return cost;
}

bool aimStockAt(const std::string& device) {
    support::setVariable("OPENCV_DNN_OPENCL_ALLOW_ALL_DEVICES", "1");
    support::setVariable("OPENCV_OCL4DNN_TAKE_OVER", "0");
    // OpenCV reads its choice of device once, so the variable need not outlive that and steer the engine too.
    const bool chosenByUser = std::getenv("OPENCV_OPENCL_DEVICE") != nullptr;
    if (!chosenByUser)
        support::setVariable("OPENCV_OPENCL_DEVICE", ("::" + device.substr(0, device.find(':'))).c_str());
    const bool aimed = cv::ocl::useOpenCL() && cv::ocl::Device::getDefault().name() == device;
    if (!chosenByUser)
        support::setVariable("OPENCV_OPENCL_DEVICE", nullptr);
    return aimed;
}

Timing measureStock(const Row& row, cv::dnn::Target target) {
    Frame frame(row);
    cv::dnn::Net net = row.model->freshNet();
    net.setPreferableBackend(cv::dnn::DNN_BACKEND_OPENCV);
    net.setPreferableTarget(target);
    frame.run(net);
    return frame.median(net);
}

Timing measureFirstResult(const Row& row) {
    Frame frame(row);
    cv::dnn::Net net = row.model->freshNet();
    const double milliseconds = millisecondsOf([&] {
        engine::accelerate(net);
        frame.run(net);
    });
    return {milliseconds, frame.checkLastRun()};
}

} // namespace perf
