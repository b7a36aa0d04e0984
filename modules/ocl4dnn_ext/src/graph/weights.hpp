#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace cv::ocl4dnn_ext {

// An immutable array that is cheap to copy, and that threads may share. Equal digests mean equal values.
//
// A derived array's digest comes from its sources', and its values are computed only if someone reads them. So a graph
// can be built and rewritten for a new input size, and find its packed weights on the device, without touching any.
class Weights {
public:
    using Computation = std::function<std::vector<float>()>;

    Weights() : Weights(std::vector<float>()) {}
    explicit Weights(std::vector<float> values);
    // Reads the values when they or their digest are first needed.
    Weights(size_t count, Computation read);

    // `recipe` must say all that `compute` depends on, apart from these weights.
    Weights derived(const std::string& recipe, size_t count, Computation compute) const;

    size_t size() const;
    bool empty() const { return size() == 0; }
    const std::vector<float>& values() const;
    const std::string& digest() const;
    // The largest finite magnitude.
    float largest() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

std::string digestOfValues(const std::vector<float>& values);

Weights scaledBy(const Weights& weights, float factor);

} // namespace cv::ocl4dnn_ext
