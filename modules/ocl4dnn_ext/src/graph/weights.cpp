#include "weights.hpp"

#include "common/digest.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <mutex>
#include <string_view>
#include <utility>

namespace cv::ocl4dnn_ext {

// Shared by an array and all that are derived from it, so that it outlives each graph.
struct Weights::Extents {
    std::mutex mutex;
    std::map<std::string, Extent> byDigest;
};

struct Weights::State {
    size_t count = 0;
    std::shared_ptr<Extents> extents = std::make_shared<Extents>();
    std::mutex mutex;
    Computation compute;
    std::vector<float> values;
    std::string digest;
    const float* borrowed = nullptr;
    std::shared_ptr<const void> owner;
    bool mayBeEdited = false;

    Floats computedValues() {
        if (compute) {
            values = compute();
            compute = nullptr;
        }
        return borrowed ? Floats(borrowed, count) : Floats(values.data(), values.size());
    }
};

Weights::Weights(std::vector<float> values) : Weights(values.size(), nullptr) {
    state_->values = std::move(values);
}

Weights::Weights(size_t count, Computation read) : state_(std::make_shared<State>()) {
    state_->count = count;
    state_->compute = std::move(read);
}

Weights::Weights(Floats borrowed, std::shared_ptr<const void> owner) : Weights(borrowed.size(), nullptr) {
    state_->borrowed = borrowed.data();
    state_->owner = std::move(owner);
}

Weights Weights::derived(const std::string& recipe, size_t count, Computation compute) const {
    Weights result(count, std::move(compute));
    result.state_->digest = std::to_string(count) + ":" + digestOf(recipe + " of " + digest());
    result.state_->extents = state_->extents;
    return result;
}

size_t Weights::size() const {
    return state_->count;
}

void Weights::suspectAnEdit() const {
    const std::lock_guard lock(state_->mutex);
    state_->mayBeEdited = state_->borrowed && !state_->digest.empty();
}

Floats Weights::values() const {
    const std::lock_guard lock(state_->mutex);
    if (state_->mayBeEdited && digestOfValues(state_->computedValues()) != state_->digest)
        throw EditedWeights();
    state_->mayBeEdited = false;
    return state_->computedValues();
}

const std::string& Weights::digest() const {
    const std::lock_guard lock(state_->mutex);
    if (state_->digest.empty())
        state_->digest = digestOfValues(state_->computedValues());
    return state_->digest;
}

Weights::Extent Weights::extent() const {
    Extents& known = *state_->extents;
    const std::string& name = digest();
    std::unique_lock lock(known.mutex);
    if (const auto kept = known.byDigest.find(name); kept != known.byDigest.end())
        return kept->second;
    lock.unlock();
    Extent found;
    for (const float value : values()) {
        found.largest = std::isfinite(value) ? std::max(found.largest, std::abs(value)) : found.largest;
        found.isFinite &= std::isfinite(value);
    }
    lock.lock();
    return known.byDigest[name] = found;
}

std::string digestOfValues(const std::vector<float>& values) {
    return digestOfValues(Floats(values.data(), values.size()));
}

std::string digestOfValues(Floats values) {
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
    return std::to_string(values.size()) + ":" + std::to_string(std::hash<std::string_view>()(bytes));
}

Weights scaledBy(const Weights& weights, float factor) {
    if (factor == 1)
        return weights;
    return weights.derived("times " + digestOfValues(Floats(&factor, 1)), weights.size(), [=] {
        std::vector<float> values = weights.values().copy();
        for (float& value : values)
            value *= factor;
        return values;
    });
}

} // namespace cv::ocl4dnn_ext
