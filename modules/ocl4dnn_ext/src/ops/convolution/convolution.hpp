#pragma once

#include "ops/product/fused_depthwise.hpp"
#include "ops/product/fused_pooling.hpp"

namespace cv::ocl4dnn_ext {

// Inputs: an image and, if `weights` is empty, computed ones as [column][y][x][channel in group]. The output channels,
// called columns, go to one image, or are divided between two.
struct Convolution {
    Window window;
    int groups = 1;
    Weights weights; // [column][channel in group][y][x]
    std::vector<float> bias;
    std::shared_ptr<const FusedDepthwise> fusedDepthwise;
    std::optional<FusedPooling> pooling;

    int columns() const { return static_cast<int>(bias.size()); }
    // One output channel for each input channel, computed from that channel alone.
    bool isDepthwise(const Shape& input) const { return groups > 1 && groups == input[3] && groups == columns(); }

    static const Definition& definition();
};

// The consumer, if it is a 1x1 convolution that can do the producer's `work` as it loads its input.
std::optional<Task> fusedIntoPointwise(const Task& producer, FusedDepthwise work, const Task& consumer);

// Over one or two spatial axes. `weights` are [column][channel in group][taps...], and like the bias they may be
// constant or computed.
Value convolved(const Value& input, const Window& window, const Value& weights, const std::optional<Value>& bias,
                const Shape& output, GraphBuilder& builder);

// The same over any number of spatial axes. Each beyond two costs a convolution for each of its taps.
Value convolvedAlong(const Value& input, const std::vector<WindowAxis>& axes, const Value& weights,
                     const std::optional<Value>& bias, const Shape& output, GraphBuilder& builder);
// The transpose of a convolution along those axes. `weights` are [channel][column in group][taps...].
Value deconvolved(const Value& input, const std::vector<WindowAxis>& axes, const Value& weights,
                  const std::optional<Value>& bias, const Shape& output, GraphBuilder& builder);
// An inner product, which sums over the input's axes from `axis` on. `weights` are [column][depth].
Value timesWeights(const Value& input, int axis, Weights weights, std::vector<float> bias, const Shape& output,
                   GraphBuilder& builder);

} // namespace cv::ocl4dnn_ext
