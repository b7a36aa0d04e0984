#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

namespace cv::ocl4dnn_ext {

// An immutable array that is cheap to copy. Equal digests mean equal values, which lets plans share device buffers.
class Weights {
public:
    Weights() : Weights(std::vector<float>()) {}
    explicit Weights(std::vector<float> values);
    // For a costly function of other weights, computed only if someone reads it.
    Weights(std::string digest, std::function<std::vector<float>()> compute);

    const std::vector<float>& values() const;
    const std::string& digest() const;
    // The largest finite magnitude.
    float largest() const;

private:
    struct State;
    std::shared_ptr<State> state_;
};

std::string digestOfValues(const std::vector<float>& values);

} // namespace cv::ocl4dnn_ext
