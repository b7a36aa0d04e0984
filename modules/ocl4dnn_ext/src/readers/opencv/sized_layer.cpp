#include "sized_layer.hpp"

#include "common/error.hpp"
#include "input_layer.hpp"
#include "layer_records.hpp"

#include <algorithm>
#include <climits>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

Mat matOver(const Format& format, void* data) {
    return {static_cast<int>(format.shape.size()), format.shape.data(), format.type, data};
}

Mat newMat(const Format& format) {
    return {static_cast<int>(format.shape.size()), format.shape.data(), format.type};
}

// A tensor of another type than float gets memory of its own.
std::vector<Mat> matsOver(const std::vector<Format>& formats, const std::vector<float*>& data) {
    // An empty Mat has no shape, so one that is never read still needs an address.
    static float nothing = 0;
    std::vector<Mat> mats;
    for (size_t index = 0; index < formats.size(); ++index) {
        float* floats = index < data.size() && data[index] ? data[index] : &nothing;
        const Format& format = formats[index];
        mats.push_back(format.type == CV_32F || floats == &nothing ? matOver(format, floats) : newMat(format));
    }
    return mats;
}

std::vector<int> typesOf(const std::vector<Format>& formats) {
    std::vector<int> types;
    for (const Format& format : formats)
        types.push_back(format.type);
    return types;
}

std::vector<Format> formatsOf(const std::vector<MatShape>& shapes, const std::vector<int>& types) {
    std::vector<Format> formats;
    for (Shape& shape : ownShapes(shapes))
        formats.push_back({std::move(shape), types.at(formats.size())});
    return formats;
}

std::vector<Shape> withoutScalars(const std::vector<Format>& formats) {
    std::vector<Shape> shapes = shapesOf(formats);
    std::replace(shapes.begin(), shapes.end(), Shape(), Shape{1});
    return shapes;
}

// In Caffe, a keep_top_k of -1 keeps every box. OpenCV crashes on it, so it gets the most that there can be.
void boundDetections(SizedLayer& layer) {
    dnn::LayerParams& parameters = layer.parameters;
    if (layer.type != "DetectionOutput" || parameters.get<int>("keep_top_k", 0) >= 0 || layer.inputs.size() < 3)
        return;
    const int priors = layer.inputs[2].back() / 4;
    const int candidates = parameters.get<int>("top_k", -1);
    const double perClass = candidates > 0 ? std::min(candidates, priors) : priors;
    parameters.set("keep_top_k",
                   static_cast<int>(std::min<double>(parameters.get<int>("num_classes") * perClass, INT_MAX)));
}

void instantiate(const NetworkLayer& source, SizedLayer& layer) {
    if (source.parameters) {
        layer.parameters = *source.parameters;
        layer.parameters.blobs = source.blobs;
        layer.weights = source.weights;
        boundDetections(layer);
        if (source.canBeMadeAnew())
            layer.instance = unrecordedLayer(layer.type, layer.parameters);
    }
    // The program may have registered its own class under this name since.
    const auto classOf = [](const dnn::Layer& instance) -> const std::type_info& { return typeid(instance); };
    layer.ownsInstance = layer.instance && classOf(*layer.instance) == classOf(*source.original);
    layer.isRecorded = layer.ownsInstance || (source.hasSetters() && source.parameters);
    if (!layer.ownsInstance) {
        layer.instance = source.original;
        layer.blobs = source.blobs;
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

// OpenCV sizes an axis in an int. These layers can make one so long that it wraps round to a size that seems sound.
void requireCountable(const SizedLayer& layer) {
    if (!layer.isRecorded || layer.inputs.empty())
        return;
    const Shape& first = layer.inputs[0];
    double length = 0;
    if (layer.type == "Concat") {
        for (const Shape& input : layer.inputs)
            length += static_cast<double>(elementCount(input));
    } else if (layer.type == "DetectionOutput") {
        length = 1.0 * first[0] * layer.parameters.get<int>("keep_top_k");
    } else if (layer.type.rfind("PriorBox", 0) == 0 && first.size() == 4) {
        std::vector<MatShape> forOneCell;
        std::vector<MatShape> internals;
        layer.instance->getMemoryShapes(stockShapes({{1, 1, 1, 1}, layer.inputs.back()}), 1, forOneCell, internals);
        length = 1.0 * first[2] * first[3] * ownShapes(forOneCell).at(0).back();
    }
    if (length > INT_MAX)
        fail("its output would pass 2^31 elements. Use a smaller input or batch");
}

void inferShapes(const NetworkLayer& source, SizedLayer& layer) {
    try {
        instantiate(source, layer);
        const std::unique_ptr<BorrowedLayer> borrowed = layer.borrow();
        requireChannels(layer);
        requireCountable(layer);
        const std::vector<MatShape> inputs = stockShapes(shapesOf(layer.stockInputs));
        std::vector<MatShape> outputs;
        std::vector<MatShape> internals;
        layer.instance->updateMemoryShapes(inputs);
        layer.instance->getMemoryShapes(inputs, layer.connectedOutputs, outputs, internals);
        for (const MatShape& shape : outputs)
            if (shape.empty() || std::any_of(shape.begin(), shape.end(), [](int size) { return size <= 0; }))
                fail("its output would be empty. Use a larger input");
        std::vector<int> outputTypes(outputs.size(), CV_32F);
        std::vector<int> internalTypes(internals.size(), CV_32F);
        inferTypes(*layer.instance, typesOf(layer.stockInputs), outputTypes, internalTypes);
        layer.stockOutputs = formatsOf(outputs, outputTypes);
        layer.internals = formatsOf(internals, internalTypes);
    } catch (const Exception& error) {
        fail("layer '" + layer.name + "' (" + layer.type + ") cannot take " + shapesText(layer.inputs) + ": " +
             error.err);
    }
}

void size(const NetworkLayer& source, const SizedNetwork& earlier, SizedLayer& layer, size_t largestBytes) {
    for (const Pin& pin : source.inputs) {
        const SizedLayer& producer = *earlier[pin.layer];
        requireSized(producer.stockOutputs);
        if (pin.port >= static_cast<int>(producer.outputs.size()))
            fail("layer '" + source.name + "' reads an output that '" + producer.name + "' does not have");
        layer.stockInputs.push_back(producer.stockOutputs[pin.port]);
    }
    layer.inputs = withoutScalars(layer.stockInputs);
    if (!earlier.empty())
        inferShapes(source, layer);
    layer.outputs = withoutScalars(layer.stockOutputs);
    for (const Shape& shape : layer.outputs)
        requireRoom({shape.begin(), shape.end()}, layer.name, largestBytes);
}

} // namespace

std::unique_ptr<BorrowedLayer> SizedLayer::borrow() const {
    return ownsInstance ? nullptr : std::make_unique<BorrowedLayer>(*instance, blobs);
}

std::int64_t SizedLayer::arithmetic() const {
    if (!instance || hasFailed())
        return 0;
    const std::unique_ptr<BorrowedLayer> borrowed = borrow();
    return instance->getFLOPS(stockShapes(shapesOf(stockInputs)), stockShapes(shapesOf(stockOutputs)));
}

void SizedLayer::finalize() const {
    if (std::exchange(isFinalized_, true))
        return;
    std::vector<Mat> outputBlobs = matsOver(stockOutputs, {});
    instance->finalize(_InputArray(matsOver(stockInputs, {})), _OutputArray(outputBlobs));
}

void SizedLayer::run(const std::vector<float*>& inputData, const std::vector<float*>& outputData) const {
    const std::vector<Mat> inputBlobs = matsOver(stockInputs, inputData);
    std::vector<Mat> outputBlobs = matsOver(stockOutputs, outputData);
    for (size_t index = 0; index < inputData.size(); ++index)
        if (stockInputs[index].type != CV_32F && inputData[index])
            matOver({stockInputs[index].shape}, inputData[index]).convertTo(inputBlobs[index], stockInputs[index].type);
    const std::unique_ptr<BorrowedLayer> borrowed = borrow();
    // An instance that is not ours alone may have served another size, or been fused, since the last frame.
    if (!ownsInstance) {
        instance->preferableTarget = dnn::DNN_TARGET_CPU;
        instance->unsetAttached();
        const std::vector<MatShape> inputShapes = stockShapes(shapesOf(stockInputs));
        std::vector<MatShape> outputShapes;
        std::vector<MatShape> internalShapes;
        instance->updateMemoryShapes(inputShapes);
        instance->getMemoryShapes(inputShapes, connectedOutputs, outputShapes, internalShapes);
    }
    if (!std::exchange(isFinalized_, true) || !ownsInstance)
        instance->finalize(_InputArray(inputBlobs), _OutputArray(outputBlobs));
    for (size_t index = internalBlobs_.size(); index < internals.size(); ++index)
        internalBlobs_.push_back(newMat(internals[index]));
    instance->forward(inputBlobs, outputBlobs, internalBlobs_);

    // Some layers replace an output rather than fill it, with one of the size that they found.
    for (size_t index = 0; index < outputs.size(); ++index) {
        const Mat& blob = outputBlobs[index];
        if (blob.ptr<float>() == outputData[index])
            continue;
        if (blob.type() != stockOutputs[index].type ||
            static_cast<std::int64_t>(blob.total()) != elementCount(stockOutputs[index].shape))
            fail("layer '" + name + "' changed the size or type of its output while it ran");
        const Mat floats = matOver({shapeOf(blob)}, outputData[index]);
        blob.convertTo(floats, CV_32F);
        requireFitsFloats(floats, blob.type(), "layer '" + name + "'");
    }
}

SizedNetwork sizeNetwork(const Network& network, const std::vector<Format>& inputs, size_t largestBytes) {
    SizedNetwork sized;
    for (const NetworkLayer& source : network.layers) {
        auto layer = std::make_shared<SizedLayer>();
        layer->name = sized.empty() ? "the input" : source.name;
        layer->type = source.type;
        layer->pins = source.inputs;
        layer->connectedOutputs = source.connectedOutputs;
        if (sized.empty())
            layer->stockOutputs = inputs;
        try {
            size(source, sized, *layer, largestBytes);
        } catch (const Exception& error) {
            if (sized.empty())
                throw;
            layer->stockOutputs = {Format::failed(error.err)};
        }
        sized.push_back(std::move(layer));
    }
    return sized;
}

} // namespace cv::ocl4dnn_ext
