#include "fp16_sampler.hpp"

#include "common/error.hpp"
#include "fewest_that_suffice.hpp"
#include "ops/optimize.hpp"

#include <opencv2/core.hpp>

#include <algorithm>
#include <climits>
#include <cmath>

namespace cv::ocl4dnn_ext {
namespace {

constexpr double tolerance = 1e-2;
constexpr double largestAccepted = tolerance / 2;
// Lower, so that the frames which are not sampled have room.
constexpr double largestWhenMended = tolerance / 4;
// Each binds a plan, and may build programs.
constexpr int mostTrials = 64;

constexpr int firstFrames = 10;
constexpr int growth = 8;

// In powers of four, from a few elements.
int magnitudeOf(const Feed& input) {
    constexpr size_t samples = 128;
    const size_t stride = (input.count / samples) | 1;
    float sum = 0;
    for (size_t index = 0; index < input.count; index += stride)
        sum += std::abs(input.values[index]);
    return std::isnormal(sum) ? static_cast<int>(std::floor(std::log2(sum) / 2)) : INT_MIN;
}

double errorOf(const Fp16Sampler::Output& actual, const Fp16Sampler::Output& exact) {
    // The usual case, in vectors.
    const auto isFinite = [](const Fp16Sampler::Output& each) {
        return areFinite(each.values.data(), each.values.size());
    };
    if (!exact.values.empty() && isFinite(actual) && isFinite(exact))
        return norm(actual.values, exact.values, NORM_INF) /
               (exact.followsDecision ? 1 : std::max(norm(exact.values, NORM_INF), 1.0));
    double scale = 1;
    double largest = 0;
    for (size_t index = 0; index < exact.values.size(); ++index) {
        const double right = exact.values[index];
        if (!std::isfinite(right))
            continue;
        if (!std::isfinite(actual.values[index]))
            return infinity;
        scale = std::max(scale, std::abs(right));
        largest = std::max(largest, std::abs(actual.values[index] - right));
    }
    // Labels and indices must not hide the error of the scores beside them.
    return exact.followsDecision ? largest : largest / scale;
}

double errorOf(const Fp16Sampler::Outputs& actual, const Fp16Sampler::Outputs& exact) {
    double error = 0;
    for (size_t index = 0; index < exact.size(); ++index)
        error = std::max(error, errorOf(actual[index], exact[index]));
    return error;
}

} // namespace

void Fp16Sampler::recall(const Request& request, const std::function<bool(const Variant&)>& isUsable) {
    if (std::exchange(hasRecalled_, true))
        return;
    const Variant found{ElementType::Float16, cache_.find(request.modelKey())};
    if (!found.inFloats.empty() && isUsable(found))
        inFloats_ = found.inFloats;
}

bool Fp16Sampler::isDue(const Request& request, const std::vector<Feed>& inputs) {
    bool isNew = sampledKinds_.insert(request.outputsKey);
    for (size_t port = 0; port < inputs.size(); ++port)
        isNew |= sampledKinds_.insert(std::to_string(port) + " " + std::to_string(magnitudeOf(inputs[port])));
    if (++frames_ < nextSample_)
        return isNew;
    nextSample_ = frames_ < firstFrames ? 0 : frames_ * growth;
    return true;
}

void Fp16Sampler::restart() {
    frames_ = nextSample_ = 0;
    sampledKinds_.clear();
}

bool Fp16Sampler::Sample::isWithin(double limit, const std::set<std::string>& inFloats) {
    const auto agree = [&](bool stopsAtDecisions) {
        std::optional<Outputs>& right = exact[stopsAtDecisions];
        if (!right)
            right = run({ElementType::Float32, {}, stopsAtDecisions});
        return errorOf(run({ElementType::Float16, inFloats, stopsAtDecisions}), *right) <= limit;
    };
    return decides ? agree(looksAheadFirst) || agree(!looksAheadFirst) : agree(false);
}

bool Fp16Sampler::accepts(Sample& sample) const {
    return sample.isWithin(largestAccepted, inFloats_);
}

void Fp16Sampler::mend(const Request& request, Sample& sample) {
    Graph graph = request.makeGraph(Processor::Device);
    const std::vector<std::string> halves = optimize(graph, ElementType::Float16, inFloats_);
    std::set<std::string> found = fewestThatSuffice(halves, mostTrials, [&](std::set<std::string> tried) {
        tried.insert(inFloats_.begin(), inFloats_.end());
        return sample.isWithin(largestWhenMended, tried);
    });
    if (found.empty())
        return;
    logWarning("FP16 was too inexact on a sampled frame, so " + std::to_string(found.size()) + " of " +
               std::to_string(halves.size()) + " tensors move to FP32. The report names them");
    inFloats_.merge(found);
    cache_.store({request.modelKey(), inFloats_});
}

} // namespace cv::ocl4dnn_ext
