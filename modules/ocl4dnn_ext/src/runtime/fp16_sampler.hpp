// Has some FP16 frames run in FP32 too, and finds the tensors that must move to FP32 where the two differ.
#pragma once

#include "common/recently_used.hpp"
#include "plan.hpp"
#include "store/precision_cache.hpp"
#include "variant.hpp"

namespace cv::ocl4dnn_ext {

class Fp16Sampler {
public:
    struct Output {
        std::vector<float> values;
        bool followsDecision = false;
    };
    using Outputs = std::vector<Output>;
    // Runs the present frame. Throws a cv::Exception or a DeviceError if it cannot.
    using Run = std::function<Outputs(const Variant&)>;

    // A tie can change a network's decisions, so a frame that agrees just ahead of them is right too.
    struct Sample {
        Run run;
        bool decides = false;
        bool looksAheadFirst = false;
        std::array<std::optional<Outputs>, 2> exact; // whole, and ahead of the decisions

        bool isWithin(double limit, const std::set<std::string>& inFloats);
    };

    explicit Fp16Sampler(const std::filesystem::path& cacheFolder) : cache_(cacheFolder) {}

    const std::set<std::string>& inFloats() const { return inFloats_; }
    // Takes what an earlier run found for the request's model, if `isUsable` agrees. Only the first call counts.
    void recall(const Request& request, const std::function<bool(const Variant&)>& isUsable);

    // Counts a frame.
    bool isDue(const Request& request, const std::vector<Feed>& inputs);
    // The next frame counts as the first.
    void restart();

    bool accepts(Sample& sample) const;
    // For a sample that it does not accept. Adds to inFloats().
    void mend(const Request& request, Sample& sample);

private:
    PrecisionCache cache_;
    std::set<std::string> inFloats_;
    bool hasRecalled_ = false;
    std::int64_t frames_ = 0;
    std::int64_t nextSample_ = 0;
    RecentlyUsed<> sampledKinds_{1024}; // of outputs, and of inputs by their magnitude
};

} // namespace cv::ocl4dnn_ext
