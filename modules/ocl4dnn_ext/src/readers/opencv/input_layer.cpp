#include "input_layer.hpp"

#include "common/error.hpp"

#include <opencv2/dnn/shape_utils.hpp>

#include <algorithm>
#include <cfloat>

namespace cv::ocl4dnn_ext {
namespace {

InputLayer& uncheckedInputLayer(const dnn::Net& net) {
    auto* const start = reinterpret_cast<std::byte*>(net.getLayer(0).get());
    return *reinterpret_cast<InputLayer*>(start + sizeof(dnn::Layer));
}

// Sizes come first: they are read without following a pointer.
bool hasExpectedLayout() {
    dnn::Net net;
    net.setInputsNames({"first", "second"});
    net.setInputShape("second", dnn::shape(1, 3));
    net.setInput(Mat(1, 3, CV_8U, Scalar(0)), "second", 5, Scalar(7));
    const InputLayer& layer = uncheckedInputLayer(net);
    return layer.names.size() == 2 && layer.declaredShapes.size() == 2 && layer.scales.size() == 2 &&
           layer.means.size() == 2 && layer.blobs.size() == 2 && layer.names[1] == "second" &&
           layer.declaredShapes[1] == dnn::shape(1, 3) && layer.scales[1] == 5 && layer.means[1] == Scalar(7) &&
           layer.blobs[1].total() == 3;
}

} // namespace

InputLayer& inputLayerOf(const dnn::Net& net) {
    static const bool isUnderstood = hasExpectedLayout();
    if (!isUnderstood)
        fail("OpenCV " + getVersionString() + " keeps a Net's inputs in a way that this release does not know");
    return uncheckedInputLayer(net);
}

void copyInputNames(const dnn::Net& from, dnn::Net& to) {
    const InputLayer& source = inputLayerOf(from);
    to.setInputsNames(source.names);
    inputLayerOf(to).declaredShapes = source.declaredShapes;
}

void copyInputs(const dnn::Net& from, dnn::Net& to) {
#if OCL4DNN_TYPED_TENSORS
    if (const Ptr<dnn::Graph> graph = from.getMainGraph()) {
        for (const dnn::Arg input : graph->inputs())
            if (!from.argTensor(input).empty())
                to.setInput(from.argTensor(input), from.argName(input));
        return;
    }
#endif
    const InputLayer& source = inputLayerOf(from);
    for (size_t port = 0; port < source.blobs.size(); ++port)
        if (!source.blobs[port].empty())
            to.setInput(source.blobs[port], port == 0 && source.names.size() <= 1 ? "" : source.names[port],
                        source.scales[port], source.means[port]);
}

void requireFitsFloats(const Mat& floats, int originalType, const std::string& owner) {
    const float limit = originalType == CV_64F ? FLT_MAX : 1 << 24;
    if (originalType != CV_32F && norm(floats, NORM_INF) >= limit)
        fail(owner + " has a " + typeToString(originalType) +
             " value that no float can hold. Run this Net without the engine");
}

void requireExactIntegers(const float* values, size_t count, const std::string& owner) {
    if (!std::all_of(values, values + count, [](float value) { return std::abs(value) < 0x1p24F; }))
        fail(owner + " has an integer of 2^24 or more, which the engine cannot hold exactly");
}

int typeOf(const InputLayer& layer, size_t port) {
    if (port >= layer.blobs.size() || layer.blobs[port].empty())
        return CV_32F;
    const bool isScaled = layer.scales[port] != 1 || layer.means[port] != Scalar();
    return isScaled ? CV_32F : inputTypeFor(layer.blobs[port].depth());
}

const float* floatsOf(const InputLayer& layer, size_t port, Mat& converted) {
    const Mat& blob = layer.blobs[port];
    const double scale = layer.scales[port];
    const Scalar& mean = layer.means[port];
    if (blob.channels() != 1)
        fail("an input has interleaved channels. Pass a blob, as cv::dnn::blobFromImage makes them");
    if (mean == Scalar()) {
        if (blob.depth() == CV_32F && scale == 1)
            return blob.ptr<float>();
        blob.convertTo(converted, CV_32F, scale);
        requireFitsFloats(converted, typeOf(layer, port), "an input");
        return converted.ptr<float>();
    }
    const int channels = blob.size[1];
    if (channels > Scalar::channels)
        fail("a mean was given for an input with " + std::to_string(channels) + " channels, but it covers at most 4");
    converted.create(blob.dims, blob.size.p, CV_32F);
    const int planes = blob.size[0] * channels;
    for (int plane = 0; plane < planes; ++plane)
        blob.reshape(1, {planes, static_cast<int>(blob.total(2))})
            .row(plane)
            .convertTo(Mat(1, static_cast<int>(blob.total(2)), CV_32F, converted.ptr<float>() + plane * blob.total(2)),
                       CV_32F, scale, -mean[plane % channels] * scale);
    return converted.ptr<float>();
}

} // namespace cv::ocl4dnn_ext
