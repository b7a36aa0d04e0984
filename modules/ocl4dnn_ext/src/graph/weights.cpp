#include "weights.hpp"

#include <algorithm>
#include <cmath>
#include <optional>
#include <string_view>

namespace cv::ocl4dnn_ext {

struct Weights::State {
    std::vector<float> values;
    std::function<std::vector<float>()> compute;
    std::string digest;
    std::optional<float> largest;
};

Weights::Weights(std::vector<float> values) : state_(std::make_shared<State>()) {
    state_->values = std::move(values);
}

Weights::Weights(std::string digest, std::function<std::vector<float>()> compute) : Weights() {
    state_->digest = std::move(digest);
    state_->compute = std::move(compute);
}

const std::vector<float>& Weights::values() const {
    if (state_->compute) {
        state_->values = state_->compute();
        state_->compute = nullptr;
    }
    return state_->values;
}

const std::string& Weights::digest() const {
    if (state_->digest.empty())
        state_->digest = digestOfValues(values());
    return state_->digest;
}

float Weights::largest() const {
    if (!state_->largest) {
        float largest = 0;
        for (const float value : values())
            largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
        state_->largest = largest;
    }
    return *state_->largest;
}

std::string digestOfValues(const std::vector<float>& values) {
    const std::string_view bytes(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(float));
    return std::to_string(values.size()) + ":" + std::to_string(std::hash<std::string_view>()(bytes));
}

} // namespace cv::ocl4dnn_ext
