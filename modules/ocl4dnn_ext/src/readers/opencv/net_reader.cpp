#include "net_reader.hpp"

#include "import_graph.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

std::string keyOf(const std::vector<Format>& inputs) {
    std::string key;
    for (const Format& input : inputs)
        key += toText(input.shape) + ":" + std::to_string(input.type) + " ";
    return key;
}

} // namespace

bool NetReader::setBlobs(int layer, const std::vector<Mat>& blobs) {
    NetworkLayer& known = network_.layers[layer];
    const auto isSame = [](const Mat& a, const Mat& b) { return a.data == b.data; };
    if (std::equal(known.blobs.begin(), known.blobs.end(), blobs.begin(), blobs.end(), isSame))
        return false;
    known.blobs = blobs;
    rereadWeights();
    return true;
}

bool NetReader::setParameter(int layer, const std::string& name, float value) {
    std::optional<dnn::LayerParams>& parameters = network_.layers[layer].parameters;
    if (!parameters || (parameters->has(name) && parameters->get<float>(name) == value))
        return false;
    parameters->set(name, value);
    rereadWeights();
    return true;
}

void NetReader::rereadWeights() {
    network_.rereadWeights();
    lastSized_.clear();
    formats_.clear();
}

const SizedNetwork& NetReader::sizedFor(const std::vector<Format>& inputs) {
    if (lastSized_.empty() || lastSized_[0]->stockOutputs != inputs)
        lastSized_ = sizeNetwork(network_, inputs, largestBytes_);
    return lastSized_;
}

std::shared_ptr<const LayerFormats> NetReader::formatsFor(const std::vector<Format>& inputs) {
    const std::string key = keyOf(inputs);
    if (const auto* known = formats_.find(key))
        return *known;
    const auto formats = std::make_shared<LayerFormats>();
    for (const auto& layer : sizedFor(inputs))
        formats->push_back(layer->stockOutputs);
    return formats_.put(key, formats);
}

Request NetReader::requestFor(const std::vector<Format>& inputs, const std::vector<int>& wanted) {
    return {keyOf(inputs) + toText(wanted),
            [this, inputs, wanted](Processor processor) { return importGraph(sizedFor(inputs), wanted, processor); }};
}

} // namespace cv::ocl4dnn_ext
