// The plans that a Net in FP16 needs only for sampling. They have a workspace of their own, so a sample disturbs
// nothing, and the first are bound while the Net's own first plan is.
#pragma once

#include "binder.hpp"
#include "plan_cache.hpp"

namespace cv::ocl4dnn_ext {

class SamplingPlans {
public:
    SamplingPlans(const Options& options, Device& device, Binder::ChoiceObserver observer);

    static bool runs(const Variant& variant) {
        return variant.storage == ElementType::Float32 || variant.stopsAtDecisions;
    }

    // Begins to bind those that a first sample needs, on another thread.
    void prepare(const Request& request);
    // Until then it reads the weights.
    void awaitPreparation() const {
        if (preparing_.valid())
            preparing_.wait();
    }
    // Binds it if need be. Throws a DeviceError, or a cv::Exception if the bundle lacks its kernels.
    KeptPlan& planFor(const Request& request, const Variant& variant);

private:
    Options options_;
    Target target_;
    Binder binder_{options_, target_};
    PlanCache plans_{target_};
    std::future<void> preparing_; // last, so that it is waited for before the rest goes
};

} // namespace cv::ocl4dnn_ext
