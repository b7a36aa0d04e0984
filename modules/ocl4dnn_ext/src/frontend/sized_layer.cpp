#include "sized_layer.hpp"

#include "../error.hpp"

#include <algorithm>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

std::vector<Mat> matsOver(const std::vector<Shape>& shapes, const std::vector<float*>& data) {
    // An empty Mat has no shape, so one that is never read still needs an address.
    static float nothing = 0;
    std::vector<Mat> mats;
    for (size_t index = 0; index < shapes.size(); ++index)
        mats.emplace_back(shapes[index], CV_32F, index < data.size() && data[index] ? data[index] : &nothing);
    return mats;
}

// In Caffe, a keep_top_k of -1 keeps every box. OpenCV crashes on it, so it gets the most that there can be.
void boundDetections(SizedLayer& layer) {
    dnn::LayerParams& parameters = layer.parameters;
    if (layer.type != "DetectionOutput" || parameters.get<int>("keep_top_k", 0) >= 0 || layer.inputs.size() < 3)
        return;
    const int priors = layer.inputs[2].back() / 4;
    const int candidates = parameters.get<int>("top_k", -1);
    parameters.set("keep_top_k",
                   parameters.get<int>("num_classes") * (candidates > 0 ? std::min(candidates, priors) : priors));
}

void instantiate(const NetworkLayer& source, SizedLayer& layer) {
    if (source.parameters) {
        layer.parameters = *source.parameters;
        layer.parameters.blobs = source.blobs;
        boundDetections(layer);
        dnn::LayerParams parameters = layer.parameters;
        layer.instance = dnn::LayerFactory::createLayerInstance(layer.type, parameters);
    }
    // The program may have registered its own class under this name since.
    const auto classOf = [](const dnn::Layer& instance) -> const std::type_info& { return typeid(instance); };
    layer.isRecorded = layer.instance && classOf(*layer.instance) == classOf(*source.original);
    if (!layer.isRecorded) {
        layer.instance = source.original;
        layer.instance->blobs = source.blobs;
    }
}

// OpenCV would take twice the channels for twice the groups.
void requireChannels(const SizedLayer& layer) {
    if (layer.type != "Convolution" || layer.parameters.blobs.empty() || layer.inputs.empty())
        return;
    const Mat& weights = layer.parameters.blobs[0];
    const Shape& input = layer.inputs[0];
    if (static_cast<int>(input.size()) != weights.dims)
        fail("it needs an input with " + std::to_string(weights.dims) + " axes");
    const int expected = weights.size[1] * layer.parameters.get<int>("group", 1);
    const bool groupsAreImplied = !layer.parameters.has("group") && layer.pins[0].layer != 0;
    if (input[1] != expected && !(groupsAreImplied && input[1] % expected == 0))
        fail("it needs " + std::to_string(expected) + " channels. Check the blob's channel count and its NCHW order");
}

std::string shapesText(const std::vector<Shape>& shapes) {
    std::string text;
    for (const Shape& shape : shapes)
        text += (text.empty() ? "" : ", ") + toText(shape);
    return text;
}

void inferShapes(const NetworkLayer& source, SizedLayer& layer) {
    try {
        instantiate(source, layer);
        requireChannels(layer);
        layer.instance->updateMemoryShapes(layer.inputs);
        layer.instance->getMemoryShapes(layer.inputs, source.connectedOutputs, layer.outputs, layer.internals);
        for (const Shape& shape : layer.outputs)
            if (shape.empty() || *std::min_element(shape.begin(), shape.end()) <= 0)
                fail("its output would be empty. Use a larger input");
    } catch (const Exception& error) {
        fail("layer '" + layer.name + "' (" + layer.type + ") cannot take " + shapesText(layer.inputs) + ": " +
             error.err);
    }
}

void requireRoom(const SizedLayer& layer, size_t largestBytes) {
    for (const Shape& shape : layer.outputs) {
        double bytes = sizeof(float);
        for (const int size : shape)
            bytes *= size;
        if (bytes > static_cast<double>(largestBytes))
            fail("the " + toText(shape) + " tensor of '" + layer.name + "' passes the device's limit of " +
                 std::to_string(largestBytes / 1000000) + " MB. Use a smaller input or batch");
    }
}

} // namespace

void SizedLayer::finalize() const {
    if (std::exchange(isFinalized_, true))
        return;
    std::vector<Mat> outputBlobs = matsOver(outputs, {});
    instance->finalize(_InputArray(matsOver(inputs, {})), _OutputArray(outputBlobs));
}

void SizedLayer::run(const std::vector<float*>& inputData, const std::vector<float*>& outputData) const {
    const std::vector<Mat> inputBlobs = matsOver(inputs, inputData);
    std::vector<Mat> outputBlobs = matsOver(outputs, outputData);
    // An instance that is not ours alone may have served another size, or been fused, since the last frame.
    if (!isRecorded) {
        instance->preferableTarget = dnn::DNN_TARGET_CPU;
        instance->unsetAttached();
    }
    if (!std::exchange(isFinalized_, true) || !isRecorded)
        instance->finalize(_InputArray(inputBlobs), _OutputArray(outputBlobs));
    for (size_t index = internalBlobs_.size(); index < internals.size(); ++index)
        internalBlobs_.emplace_back(internals[index], CV_32F);
    instance->forward(inputBlobs, outputBlobs, internalBlobs_);

    // Some layers replace an output rather than fill it, with one of the size that they found.
    for (size_t index = 0; index < outputs.size(); ++index) {
        const Mat& blob = outputBlobs[index];
        if (blob.ptr<float>() == outputData[index])
            continue;
        if (blob.type() != CV_32F || static_cast<std::int64_t>(blob.total()) != elementCount(outputs[index]))
            fail("layer '" + name + "' changed the size or type of its output while it ran");
        blob.copyTo(Mat(blob.dims, blob.size.p, CV_32F, outputData[index]));
    }
}

SizedNetwork sizeNetwork(const Network& network, const std::vector<Shape>& inputs, size_t largestBytes) {
    SizedNetwork sized;
    for (const NetworkLayer& source : network.layers) {
        auto layer = std::make_shared<SizedLayer>();
        layer->name = sized.empty() ? "the input" : source.name;
        layer->type = source.type;
        layer->pins = source.inputs;
        for (const Pin& pin : source.inputs) {
            if (pin.port >= static_cast<int>(sized[pin.layer]->outputs.size()))
                fail("layer '" + source.name + "' reads an output that '" + sized[pin.layer]->name + "' does not have");
            layer->inputs.push_back(sized[pin.layer]->outputs[pin.port]);
        }
        if (sized.empty())
            layer->outputs = inputs;
        else
            inferShapes(source, *layer);
        requireRoom(*layer, largestBytes);
        sized.push_back(std::move(layer));
    }
    return sized;
}

} // namespace cv::ocl4dnn_ext
