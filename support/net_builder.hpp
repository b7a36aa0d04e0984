// Describes a network in code, with seeded weights, and makes any number of fresh Nets from it.
#pragma once

#include "support/comparison.hpp"

#include <opencv2/dnn.hpp>

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace support {

using Shape = std::vector<int>;
using Names = std::vector<std::string>;

//! Uniform in [low, high).
cv::Mat randomTensor(const Shape& shape, uint64_t seed = 1, double low = -1, double high = 1);

cv::dnn::DictValue ints(const std::vector<int>& values);
cv::dnn::DictValue reals(const std::vector<double>& values);

//! A layer's parameters under OpenCV's names: `{{"kernel_size", 3}, {"pool", "max"}}`.
struct Parameters : cv::dnn::LayerParams {
    struct Entry {
        template <typename Value>
        Entry(const char* name, const Value& content) : key(name), value(content) {}

        const char* key;
        cv::dnn::DictValue value;
    };

    Parameters() = default;
    Parameters(std::initializer_list<Entry> entries);

    //! A copy in which `changes` are added or replace what was there.
    Parameters with(std::initializer_list<Entry> changes) const;
};

//! Names an output of `layer` other than its first, as a later layer's input.
std::string outputOf(const std::string& layer, int port);

//! Every method that adds a layer returns the layer's name, for use as a later layer's input.
class NetBuilder {
public:
    explicit NetBuilder(uint64_t seed = 1) : random_(seed) {}

    std::string input(const std::string& name = "data");
    std::string add(const std::string& type, const std::string& name, const Names& inputs,
                    const Parameters& parameters = {}, const std::vector<cv::Mat>& blobs = {});

    //! Takes `kernel_size` (or `kernel_h` and `kernel_w`), `group` and `bias_term` from `parameters`. The weights keep
    //! activations near unit size across a ReLU.
    std::string convolution(const std::string& name, const std::string& from, int inputChannels, int outputChannels,
                            const Parameters& parameters);
    std::string innerProduct(const std::string& name, const std::string& from, int depth, int outputs,
                             const Parameters& parameters = {});
    std::string batchNorm(const std::string& name, const std::string& from, int channels);
    std::string scale(const std::string& name, const std::string& from, int channels);

    cv::Mat normal(const Shape& shape, double deviation);
    cv::Mat uniform(const Shape& shape, double low, double high);

    //! For changing a layer's parameters or weights before the next build().
    cv::dnn::LayerParams& layer(const std::string& name);
    const Names& inputNames() const { return inputs_; }
    //! Whether the last layer is a DetectionOutput.
    bool detects() const { return !nodes_.empty() && nodes_.back().parameters.type == "DetectionOutput"; }
    //! Those of that layer.
    DetectionRules detectionRules() const;
    //! One line per layer.
    std::string describe() const;

    //! A fresh Net on the CPU target. It shares its weights with this builder.
    cv::dnn::Net build() const;

private:
    struct Node {
        cv::dnn::LayerParams parameters;
        Names inputs;
    };

    cv::RNG random_;
    Names inputs_;
    std::vector<Node> nodes_;
};

} // namespace support
