#include "support/net_builder.hpp"

#include <algorithm>
#include <cmath>
#include <sstream>

namespace support {

cv::Mat randomTensor(const Shape& shape, uint64_t seed, double low, double high) {
    // Neighbouring seeds would give OpenCV's generator related streams.
    return NetBuilder(seed * 0x9E3779B97F4A7C15U).uniform(shape, low, high);
}

cv::dnn::DictValue ints(const std::vector<int>& values) {
    return cv::dnn::DictValue::arrayInt(values.data(), static_cast<int>(values.size()));
}

cv::dnn::DictValue reals(const std::vector<double>& values) {
    return cv::dnn::DictValue::arrayReal(values.data(), static_cast<int>(values.size()));
}

Parameters::Parameters(std::initializer_list<Entry> entries) {
    for (const auto& [key, value] : entries)
        set(key, value);
}

Parameters Parameters::with(std::initializer_list<Entry> changes) const {
    Parameters changed = *this;
    for (const auto& [key, value] : changes)
        changed.set(key, value);
    return changed;
}

std::string outputOf(const std::string& layer, int port) {
    return layer + '#' + std::to_string(port);
}

std::string NetBuilder::input(const std::string& name) {
    inputs_.push_back(name);
    return name;
}

std::string NetBuilder::add(const std::string& type, const std::string& name, const Names& inputs,
                            const Parameters& parameters, const std::vector<cv::Mat>& blobs) {
    Node node{static_cast<const cv::dnn::LayerParams&>(parameters), inputs};
    node.parameters.type = type;
    node.parameters.name = name;
    node.parameters.blobs = blobs;
    nodes_.push_back(std::move(node));
    return name;
}

std::string NetBuilder::convolution(const std::string& name, const std::string& from, int inputChannels,
                                    int outputChannels, const Parameters& parameters) {
    const int side = parameters.get<int>("kernel_size", 1);
    const int height = parameters.get<int>("kernel_h", side);
    const int width = parameters.get<int>("kernel_w", side);
    const int depth = inputChannels / parameters.get<int>("group", 1);
    std::vector<cv::Mat> blobs{
        normal({outputChannels, depth, height, width}, std::sqrt(2.0 / (depth * height * width)))};
    if (parameters.get<bool>("bias_term", true))
        blobs.push_back(normal({outputChannels}, 0.05));
    return add("Convolution", name, {from}, parameters.with({{"num_output", outputChannels}}), blobs);
}

std::string NetBuilder::batchNorm(const std::string& name, const std::string& from, int channels) {
    return add("BatchNorm", name, {from}, {},
               {normal({channels}, 0.1), uniform({channels}, 0.8, 1.2), cv::Mat(1, 1, CV_32F, cv::Scalar(1))});
}

std::string NetBuilder::scale(const std::string& name, const std::string& from, int channels) {
    return add("Scale", name, {from}, {{"bias_term", true}}, {uniform({channels}, 0.8, 1.2), normal({channels}, 0.1)});
}

std::string NetBuilder::innerProduct(const std::string& name, const std::string& from, int depth, int outputs,
                                     const Parameters& parameters) {
    std::vector<cv::Mat> blobs{normal({outputs, depth}, std::sqrt(2.0 / depth))};
    if (parameters.get<bool>("bias_term", true))
        blobs.push_back(normal({1, outputs}, 0.05));
    return add("InnerProduct", name, {from}, parameters.with({{"num_output", outputs}}), blobs);
}

cv::Mat NetBuilder::normal(const Shape& shape, double deviation) {
    cv::Mat tensor(shape, CV_32F);
    random_.fill(tensor, cv::RNG::NORMAL, 0, deviation);
    return tensor;
}

cv::Mat NetBuilder::uniform(const Shape& shape, double low, double high) {
    cv::Mat tensor(shape, CV_32F);
    random_.fill(tensor, cv::RNG::UNIFORM, low, high);
    return tensor;
}

cv::dnn::LayerParams& NetBuilder::layer(const std::string& name) {
    for (Node& node : nodes_)
        if (node.parameters.name == name)
            return node.parameters;
    CV_Error(cv::Error::StsObjectNotFound, "no layer is named " + name);
}

DetectionRules NetBuilder::detectionRules() const {
    CV_Assert(detects());
    const cv::dnn::LayerParams& parameters = nodes_.back().parameters;
    DetectionRules rules;
    rules.confidenceThreshold = parameters.get<double>("confidence_threshold", 0);
    rules.nmsThreshold = parameters.get<double>("nms_threshold");
    rules.keepTopK = parameters.get<int>("keep_top_k");
    rules.topK = parameters.get<int>("top_k", -1);
    rules.classes = parameters.get<int>("num_classes");
    rules.groupByClasses = parameters.get<bool>("group_by_classes", false);
    rules.normalizedBoxes = parameters.get<bool>("normalized_bbox", true);
    return rules;
}

std::string NetBuilder::describe() const {
    std::ostringstream text;
    for (const Node& node : nodes_) {
        text << node.parameters.name << " = " << node.parameters.type << " of";
        for (const std::string& source : node.inputs)
            text << ' ' << source;
        for (const auto& [key, value] : node.parameters)
            text << "; " << key << ' ' << value;
        text << '\n';
    }
    return text.str();
}

cv::dnn::Net NetBuilder::build() const {
    cv::dnn::Net net;
    net.setInputsNames(inputs_);
    for (const Node& node : nodes_) {
        cv::dnn::LayerParams parameters = node.parameters;
        const int id = net.addLayer(parameters.name, parameters.type, parameters);
        int port = 0;
        for (const std::string& source : node.inputs) {
            const auto netInput = std::find(inputs_.begin(), inputs_.end(), source);
            if (netInput != inputs_.end())
                net.connect(0, static_cast<int>(netInput - inputs_.begin()), id, port++);
            else if (const size_t mark = source.find('#'); mark != std::string::npos)
                net.connect(net.getLayerId(source.substr(0, mark)), std::stoi(source.substr(mark + 1)), id, port++);
            else
                net.connect(net.getLayerId(source), 0, id, port++);
        }
    }
    net.setPreferableBackend(cv::dnn::DNN_BACKEND_OPENCV);
    return net;
}

} // namespace support
