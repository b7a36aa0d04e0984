#include "caffe_weights.hpp"

#include "common/error.hpp"
#include "common/half.hpp"

#include <cstring>

namespace cv::ocl4dnn_ext::caffe {
namespace {

std::vector<double> sizesOf(const Message& blob) {
    if (blob.has("num") || blob.has("channels") || blob.has("height") || blob.has("width"))
        return {blob.number("num"), blob.number("channels"), blob.number("height"), blob.number("width")};
    const std::vector<double> sizes = blob.child("shape").numbers("dim");
    return sizes.empty() ? std::vector<double>{1} : sizes;
}

} // namespace

Mat matOf(const Message& blob, const std::string& owner) {
    const std::string_view raw = blob.text("raw_data");
    constexpr int halves = 2;
    const size_t rawBytes = blob.number("raw_data_type") == halves ? 2 : blob.number("raw_data_type") == 0 ? 8 : 4;
    const size_t count = blob.has("data") ? blob.count("data") : blob.count("double_data") + raw.size() / rawBytes;
    const std::vector<double> sizes = sizesOf(blob);
    require(sizes.size() <= mostTensorAxes && *std::min_element(sizes.begin(), sizes.end()) > 0 &&
                std::accumulate(sizes.begin(), sizes.end(), 1.0, std::multiplies<>()) == static_cast<double>(count) &&
                (raw.empty() || (!blob.has("double_data") && rawBytes < 8)),
            owner + " is damaged: its values do not fill its shape");
    Mat mat(Shape(sizes.begin(), sizes.end()), CV_32F);
    auto* values = mat.ptr<float>();
    if (blob.has("data")) {
        std::copy_n(blob.floats("data"), count, values);
    } else if (raw.empty()) {
        for (size_t index = 0; index < count; ++index)
            values[index] = static_cast<float>(blob.number("double_data", static_cast<int>(index)));
    } else if (rawBytes == sizeof(float)) {
        std::memcpy(values, raw.data(), count * sizeof(float));
    } else {
        for (size_t index = 0; index < count; ++index) {
            std::uint16_t bits = 0;
            std::memcpy(&bits, &raw[2 * index], sizeof bits);
            values[index] = fromHalf(bits);
        }
    }
    return mat;
}

std::vector<Mat> blobsOf(const Message& layer, const std::string& source) {
    std::vector<Mat> blobs;
    for (int index = 0; index < layer.count("blobs"); ++index)
        blobs.push_back(matOf(layer.child("blobs", index),
                              "a blob of layer '" + std::string(layer.text("name")) + "' in " + source));
    return blobs;
}

StoredWeights readWeights(const ModelFile& file) {
    const auto parsed = [&](const char* type, std::string_view bytes) {
        std::optional<Message> message = bytes.empty() ? std::nullopt : Message::fromBytes(type, bytes);
        if (!message)
            fail(describeDamage(file, "weights"));
        return *message;
    };
    const Message net = parsed("caffe.WeightFile", file.bytes);
    StoredWeights stored;
    for (const bool isOld : {false, true}) {
        const char* field = isOld ? "layers" : "layer";
        for (int index = 0; index < net.count(field); ++index) {
            Message layer = parsed(isOld ? "caffe.OldWeightLayer" : "caffe.WeightLayer", net.text(field, index));
            if (isOld && layer.has("layer"))
                layer = layer.child("layer");
            if (layer.has("blobs"))
                stored[std::string(layer.text("name"))].push_back(blobsOf(layer, file.name));
        }
    }
    return stored;
}

} // namespace cv::ocl4dnn_ext::caffe
