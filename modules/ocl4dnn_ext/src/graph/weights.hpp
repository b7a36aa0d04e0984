#pragma once

#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace cv::ocl4dnn_ext {

// Floats that something else owns.
class Floats {
public:
    Floats(const float* first, size_t count) : first_(first), count_(count) {}

    const float* data() const { return first_; }
    size_t size() const { return count_; }
    bool empty() const { return count_ == 0; }
    const float* begin() const { return first_; }
    const float* end() const { return first_ + count_; }
    const float& operator[](size_t index) const { return first_[index]; }
    std::vector<float> copy() const { return {begin(), end()}; }

private:
    const float* first_;
    size_t count_;
};

// Borrowed weights no longer have the values that their digest stands for.
class EditedWeights : public std::runtime_error {
public:
    EditedWeights() : runtime_error("a layer's weights were edited while they were in use") {}
};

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

    // Makes no copy. `owner` keeps the values alive.
    Weights(Floats borrowed, std::shared_ptr<const void> owner);

    // `recipe` must say all that `compute` depends on, apart from these weights.
    Weights derived(const std::string& recipe, size_t count, Computation compute) const;

    size_t size() const;
    bool empty() const { return size() == 0; }
    // Valid while any copy of these weights lives.
    Floats values() const;
    const std::string& digest() const;
    // The largest finite magnitude.
    float largest() const { return extent().largest; }
    bool areFinite() const { return extent().isFinite; }
    // Makes the next values() of borrowed weights throw EditedWeights if their owner has changed them.
    void suspectAnEdit() const;

private:
    struct Extent {
        float largest = 0;
        bool isFinite = true;
    };
    struct Extents;
    struct State;

    Extent extent() const;

    std::shared_ptr<State> state_;
};

std::string digestOfValues(Floats values);
std::string digestOfValues(const std::vector<float>& values);

Weights scaledBy(const Weights& weights, float factor);

} // namespace cv::ocl4dnn_ext
