// Gives a Net's graph at any input size. Its weights are read once, and every graph shares them.
#pragma once

#include "common/recently_used.hpp"
#include "graph/request.hpp"
#include "sized_layer.hpp"

namespace cv::ocl4dnn_ext {

// Each layer's outputs, by its id.
using LayerFormats = std::vector<std::vector<Format>>;

class NetReader {
public:
    // No tensor may pass `largestBytes`.
    NetReader(Network network, size_t largestBytes) : network_(std::move(network)), largestBytes_(largestBytes) {}

    const Network& network() const { return network_; }

    // Each returns whether that changed the model, whose weights are then read anew.
    bool setBlobs(int layer, const std::vector<Mat>& blobs);
    bool setParameter(int layer, const std::string& name, float value);
    // For when some blob has been edited in place.
    void rereadWeights();

    // Throws a cv::Exception that names the layer which cannot take its input.
    std::shared_ptr<const LayerFormats> formatsFor(const std::vector<Format>& inputs);
    // For all outputs of the `wanted` layers, in that order. The reader must outlive it.
    Request requestFor(const std::vector<Format>& inputs, const std::vector<int>& wanted);

private:
    const SizedNetwork& sizedFor(const std::vector<Format>& inputs);

    Network network_;
    size_t largestBytes_;
    SizedNetwork lastSized_;
    // OpenCV asks for every shape again whenever the size changes, also back to one that has a plan.
    RecentlyUsed<std::shared_ptr<const LayerFormats>> formats_{mostKeptSizes};
};

} // namespace cv::ocl4dnn_ext
