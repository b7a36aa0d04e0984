#include "sampling_plans.hpp"

#include "graph/decisions.hpp"
#include "options.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {

SamplingPlans::SamplingPlans(const Options& options, Device& device, Binder::ChoiceObserver observer)
    : options_(options), target_(targetFor(options, device)) {
    // It runs a few dozen frames in all, so what a plan costs to make counts for more than its speed.
    target_.traits.fence = DeviceFence::None;
    target_.sparesMemory = true;
    binder_.observeChoices(std::move(observer));
}

void SamplingPlans::prepare(const Request& request) {
    // A reader serves one thread at a time.
    Graph graph = Variant().graphOf(request);
    preparing_ = std::async([this, key = request.key, graph = std::move(graph)]() mutable {
        const std::vector<bool> followsDecision = outputsAfterDecisions(graph);
        const bool decides = std::count(followsDecision.begin(), followsDecision.end(), true) > 0;
        if (decides)
            stopAtDecisions(graph);
        for (const ElementType storage : {ElementType::Float32, ElementType::Float16})
            if (const Variant variant{storage, {}, decides}; runs(variant))
                binder_.bindInto(
                    plans_, key + variant.key(), [&] { return graph; }, variant, false);
    });
}

KeptPlan& SamplingPlans::planFor(const Request& request, const Variant& variant) {
    if (preparing_.valid())
        preparing_.get();
    const std::string key = request.key + variant.key();
    if (!plans_.find(key)) {
        binder_.requireBundled(request, variant);
        binder_.bindInto(
            plans_, key, [&] { return variant.graphOf(request); }, variant, false);
    }
    return *plans_.current();
}

} // namespace cv::ocl4dnn_ext
