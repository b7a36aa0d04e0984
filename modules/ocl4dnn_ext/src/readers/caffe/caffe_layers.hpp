// One entry for each type of Caffe layer: a function that adds its operations to a graph.
#pragma once

#include "readers/building_blocks.hpp"
#include "readers/file_reader.hpp"
#include "readers/protobuf/message.hpp"

namespace cv::ocl4dnn_ext::caffe {

struct Layer : ModelLayer {
    Message message;
    int outputCount = 0;
};

// A layer with its inputs at one size. Its functions throw a cv::Exception that completes "it cannot take them: ...".
struct Call {
    const Layer& layer;
    Values inputs;
    GraphBuilder& builder;
    size_t largestBytes;
    // If set, blob() gives these in place of constants.
    std::function<Value(size_t index, const Shape& shape)> learntBlob;

    // Such as "convolution_param".
    Message settings(const char* field) const { return layer.message.child(field); }
    // The only input.
    const Value& input() const;
    // Counts a negative one from the end.
    int axis(double number) const;
    // Checks that the sizes are positive and within the limits.
    Shape sized(const std::vector<double>& sizes) const;
    // One of the layer's blobs, which must have as many values as the shape.
    Value blob(size_t index, const Shape& shape) const;
    // The same, along as many of the first input's axes from `first` on as it fills.
    Value blobAlong(size_t index, int first) const;
};

struct LayerKind {
    Values (*import)(const Call&);
    bool needsWeights = false;
};

using LayerKinds = std::map<std::string, LayerKind>;

// All of those below.
const LayerKinds& layerKinds();

LayerKinds arithmeticLayers();
LayerKinds detectionLayers();
LayerKinds layoutLayers();
LayerKinds windowLayers();

// As Reader::detectionOf() gives them.
DetectionOutput detectionSettingsOf(const Layer& layer);

inline int integerIn(const Message& settings, const char* field) {
    return static_cast<int>(settings.number(field));
}

inline float floatIn(const Message& settings, const char* field) {
    return static_cast<float>(settings.number(field));
}

inline bool flagIn(const Message& settings, const char* field) {
    return settings.number(field) != 0;
}

} // namespace cv::ocl4dnn_ext::caffe
