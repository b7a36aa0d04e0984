// A cv::dnn::Net's layers and wiring, read through its public interface.
#pragma once

#include "graph/weights.hpp"

#include <opencv2/dnn.hpp>

#include <optional>

namespace cv::ocl4dnn_ext {

// An output of a layer. Layer 0's are the network's inputs.
struct Pin {
    int layer = 0;
    int port = 0;
};

struct NetworkLayer {
    std::string name;
    std::string type;
    std::optional<dnn::LayerParams> parameters; // see recordedParameters()
    std::vector<Mat> blobs;
    Ptr<dnn::Layer> original;
    std::vector<Pin> inputs;
    int connectedOutputs = 0;
    // Each blob's values as they are when a graph first needs them. Empty for a blob that is not FP32.
    std::vector<Weights> weights;

    // A program may have called a recurrent layer's setters, which only its own instance remembers.
    bool hasSetters() const { return type == "LSTM" || type == "RNN"; }
    bool canBeMadeAnew() const { return parameters && !hasSetters(); }
};

struct Network {
    std::vector<NetworkLayer> layers; // by id; the first only stands for the inputs
    int inputCount = 1;

    // Later graphs get the blobs' values anew.
    void rereadWeights();
};

// A blob's elements in order.
std::vector<float> valuesOf(const Mat& blob);

Network readNetwork(dnn::Net& net);

// Why no part of the Net can run on a device, or else an empty string.
std::string whyUnusable(const dnn::Net& net);

} // namespace cv::ocl4dnn_ext
