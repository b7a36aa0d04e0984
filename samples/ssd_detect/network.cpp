#include "network.hpp"

#include "console.hpp"
#include "embedded.hpp"
#include "files.hpp"
#include "support/opencv_version.hpp"
#include "support/reference.hpp"
#include "support/seeded_networks.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <sstream>

namespace ssd_detect {
namespace {

using support::Shape;

constexpr size_t largestProto = size_t{16} << 20;
constexpr size_t sniffedBytes = 4096;

bool isText(const std::string& bytes) {
    return std::none_of(bytes.begin(), bytes.end(), [](unsigned char byte) { return byte < '\t'; });
}

//! Returns the text of the description, if there is one. OpenCV's own errors for these mistakes name no cause.
std::string checkFiles(const std::string& proto, const std::string& model) {
    if (model.empty())
        throw std::runtime_error("--proto needs --model, the file with its weights");
    const std::string weights = readFile("the model", model, sniffedBytes);
    std::string description = proto.empty() ? "" : readFile("the description", proto, largestProto);
    if (weights.empty())
        throw std::runtime_error("the model " + quote(model) + " is empty");
    if (isText(weights) && !isText(description))
        throw std::runtime_error("--proto and --model are swapped: " + quote(proto) + " holds the weights");
    if (isText(weights))
        throw std::runtime_error("the model " + quote(model) + " is text, not weights; did its download fail?");
    if (!isText(description))
        throw std::runtime_error("the description " + quote(proto) + " is not text; give a .prototxt or a .pbtxt");
    if (proto.empty() && extensionOf(model) == ".caffemodel")
        throw std::runtime_error("the model " + quote(model) + " needs its .prototxt as --proto");
    return description;
}

cv::dnn::Net readNet(const std::string& proto, const std::string& model) {
    const LibraryMessages quiet;
    try {
        cv::dnn::Net net = support::readNet(model, proto);
        net.setPreferableBackend(cv::dnn::DNN_BACKEND_OPENCV);
        return net;
    } catch (const cv::Exception& error) {
        if (error.err.find("ReadProtoFromBinaryFile") != std::string::npos)
            throw std::runtime_error("the model " + quote(model) + " is truncated or damaged");
        if (error.err.find("ReadProtoFromTextFile") != std::string::npos)
            throw std::runtime_error("the description " + quote(proto) + " is truncated or has a syntax error");
        throw std::runtime_error("cannot load the model " + quote(model) + ": " + causeOf(error));
    }
}

Network trainedNetwork(const std::string& proto, const std::string& model) {
    const std::string description = checkFiles(proto, model);
    Network network;
    network.load = [proto, model] { return readNet(proto, model); };
    network.rules = support::parseDetectionRules(description).value_or(support::DetectionRules());
    const size_t key = description.find("normalized_bbox");
    network.rules.normalizedBoxes = description.find("true", key) <= description.find("false", key);
    return network;
}

Network digitNetwork() {
    const std::string_view proto = embedded::digitsProto();
    const std::string_view model = embedded::digitsModel();
    Network network;
    network.load = [proto, model] {
        cv::dnn::Net net = cv::dnn::readNetFromCaffe(proto.data(), proto.size(), model.data(), model.size());
        net.setPreferableBackend(cv::dnn::DNN_BACKEND_OPENCV);
        return net;
    };
    network.rules = support::parseDetectionRules(std::string(proto)).value_or(support::DetectionRules());
    return network;
}

Network seededNetwork(const std::string& preset) {
    const support::NetBuilder builder = preset == "vgg_ssd300"   ? support::vggSsd300()
                                        : preset == "vgg_ssd512" ? support::vggSsd512()
                                                                 : support::mobileNetSsd();
    Network network;
    network.load = [builder] { return builder.build(); };
    network.rules = builder.detectionRules();
    return network;
}

std::string detectionLayerOf(cv::dnn::Net& net, const std::string& model) {
    for (const std::string& name : net.empty() ? support::Names() : net.getUnconnectedOutLayersNames())
        if (net.getLayer(net.getLayerId(name))->type == "DetectionOutput")
            return name;
    throw std::runtime_error("the model " + quote(model) + " is no SSD detector: it ends in no DetectionOutput layer");
}

void requireWeights(cv::dnn::Net& net, const std::string& model) {
    for (const std::string& name : net.getLayerNames()) {
        const int id = net.getLayerId(name);
        const cv::Ptr<cv::dnn::Layer> layer = net.getLayer(id);
        if (layer->type == "Convolution" && layer->blobs.empty() && net.getLayerInputs(id).size() < 2)
            throw std::runtime_error("the model " + quote(model) + " has no weights for the layer " + quote(name) +
                                     ": it is truncated, or belongs to another --proto");
    }
}

bool declaresOneChannel(const cv::dnn::Net& net) {
    std::vector<Shape> declared;
    try {
        declared = support::layerShapes(net, {Shape()}, 0).outputs;
    } catch (const cv::Exception&) {
        return false; // It declares no shape.
    }
    return !declared.empty() && declared.front().size() == 4 && declared.front()[1] == 1;
}

int countClasses(const cv::dnn::Net& net, const Network& network, const Preprocessing& input) {
    const Shape blob{1, network.takesGrey ? 1 : 3, input.height, input.width};
    const std::vector<Shape> inputs = support::layerShapes(net, {blob}, net.getLayerId(network.output)).inputs;
    const int priors = inputs.at(2).at(2) / 4;
    CV_CheckGT(priors, 0, "no prior box is left");
    return std::accumulate(inputs.at(1).begin(), inputs.at(1).end(), 1, std::multiplies()) / priors;
}

} // namespace

Network openNetwork(const Settings& settings) {
    const bool isBuiltIn = settings.model.empty() && settings.proto.empty();
    Network network = settings.usesDigitModel ? digitNetwork()
                      : isBuiltIn             ? seededNetwork(settings.preset)
                                              : trainedNetwork(settings.proto, settings.model);
    const std::string& name = isBuiltIn ? settings.preset : settings.model;
    cv::dnn::Net net = network.load();
    const LibraryMessages quiet;
    try {
        network.output = detectionLayerOf(net, name);
        requireWeights(net, name);
        network.takesGrey = declaresOneChannel(net);
        network.rules.classes = countClasses(net, network, settings.preprocessing);
    } catch (const cv::Exception& error) {
        throw std::runtime_error(
            cv::format("the model %s lacks weights, or does not take %dx%d pictures (see --size): ",
                       quote(name).c_str(), settings.preprocessing.width, settings.preprocessing.height) +
            causeOf(error));
    }
    return network;
}

std::string causeOf(const cv::Exception& error) {
    std::istringstream words(error.err);
    std::string cause;
    for (std::string word; words >> word;)
        if (word != ">")
            cause += (cause.empty() ? "" : " ") + word;
    return cause;
}

} // namespace ssd_detect
