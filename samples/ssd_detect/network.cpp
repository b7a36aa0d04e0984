#include "network.hpp"

#include <opencv2/ocl4dnn_ext/private.hpp>

#include "console.hpp"
#include "embedded.hpp"
#include "files.hpp"
#include "label_protobuf.hpp"
#include "support/opencv_version.hpp"
#include "support/reference.hpp"
#include "support/seeded_networks.hpp"
#include "text.hpp"

#include <algorithm>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>

namespace ssd_detect {
namespace {

namespace detail = cv::ocl4dnn_ext::detail;
using support::Shape;

constexpr size_t sniffedBytes = 4096;

bool isText(const std::string& bytes) {
    return std::none_of(bytes.begin(), bytes.end(), [](unsigned char byte) { return byte < '\t'; });
}

//! The mistakes that are about the two flags.
void checkFiles(const std::string& proto, const std::string& model) {
    if (model.empty())
        throw std::runtime_error("--proto needs --model, the file with its weights");
    const std::string weights = readFile("the model", model, sniffedBytes);
    const std::string description = proto.empty() ? "" : readFile("the description", proto, sniffedBytes);
    if (weights.empty())
        throw std::runtime_error("the model " + quote(model) + " is empty");
    if (isText(weights) && !isText(description))
        throw std::runtime_error("--proto and --model are swapped: " + quote(proto) + " holds the weights");
    if (isText(weights))
        throw std::runtime_error("the model " + quote(model) + " is text, not weights; did its download fail?");
    if (!isText(description))
        throw std::runtime_error("the description " + quote(proto) +
                                 " is not UTF-8 text; give a .prototxt, a .pbtxt or a .cfg");
    if (proto.empty() && extensionOf(model) == ".caffemodel")
        throw std::runtime_error("the model " + quote(model) + " needs its .prototxt as --proto");
    if (proto.empty() && extensionOf(model) == ".weights")
        throw std::runtime_error("the model " + quote(model) + " needs its .cfg as --proto");
}

Network trainedNetwork(const std::string& proto, const std::string& model) {
    checkFiles(proto, model);
    const auto load = [proto, model] {
        const LibraryMessages quiet;
        try {
            return detail::readForCpu(model, proto);
        } catch (const cv::Exception& error) {
            // OpenCV's own errors for a TensorFlow model name no cause.
            if (error.err.find("ReadProtoFromBinaryFile") != std::string::npos)
                throw std::runtime_error("the model " + quote(model) + " is truncated or damaged");
            if (error.err.find("ReadProtoFromTextFile") != std::string::npos)
                throw std::runtime_error("the description " + quote(proto) + " is truncated or has a syntax error");
            throw std::runtime_error("cannot load the model: " + causeOf(error));
        }
    };
    return {load, [proto, model] { return support::readNet(model, proto); }};
}

Network digitNetwork() {
    const auto bytesOf = [](std::string_view text) { return std::vector<uchar>(text.begin(), text.end()); };
    const std::vector<uchar> proto = bytesOf(embeddedFile("digits.prototxt"));
    const std::vector<uchar> model = bytesOf(embeddedFile("digits.caffemodel"));
    return {[proto, model] { return detail::readForCpu("caffe", model, proto); },
            [proto, model] { return cv::dnn::readNet("caffe", model, proto); }};
}

Network seededNetwork(const std::string& preset) {
    const support::NetBuilder builder = preset == "vgg_ssd300"   ? support::vggSsd300()
                                        : preset == "vgg_ssd512" ? support::vggSsd512()
                                                                 : support::mobileNetSsd();
    const auto build = [builder] { return builder.build(); };
    return {build, build};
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

//! Finds its DetectionOutput, and checks that the network reaches it from the input size.
void examineSsd(Network& network, cv::dnn::Net& net, const std::string& name) {
    const std::optional<detail::DetectionLayer> layer = detail::detectionLayerOf(net);
    if (!layer)
        throw std::runtime_error("the model " + quote(name) + " is no SSD detector: it ends in no DetectionOutput " +
                                 "layer. For a YOLO or YuNet, choose its --preset");
    const cv::Size size = network.settings.size;
    try {
        network.output = layer->name;
        network.rules = support::detectionRulesOf(net).value();
        requireWeights(net, name);
        const Shape blob{1, network.settings.channels, size.height, size.width};
        support::layerShapes(net, {blob}, net.getLayerId(network.output));
    } catch (const cv::Exception& error) {
        throw std::runtime_error(
            cv::format("the model %s lacks weights, or does not take %dx%d pictures (see --size): ",
                       quote(name).c_str(), size.width, size.height) +
            causeOf(error));
    }
}

//! OpenCV's importer does not pass on the input that a .cfg declares in its first section.
void takeDarknetsInput(const std::string& cfg, cv::ocl4dnn_ext::DetectorSettings& settings) {
    std::map<std::string, int*> wanted = {
        {"width", &settings.size.width}, {"height", &settings.size.height}, {"channels", &settings.channels}};
    std::ifstream lines(cfg);
    for (std::string line; !wanted.empty() && std::getline(lines, line);) {
        const size_t equals = line.find('=');
        if (const auto found = wanted.find(trimmed(line.substr(0, equals))); found != wanted.end()) {
            std::istringstream(line.substr(equals + 1)) >> *found->second;
            wanted.erase(found);
        }
    }
}

cv::ocl4dnn_ext::DetectorSettings detectorSettings(const cv::dnn::Net& net, const Settings& settings) {
    cv::ocl4dnn_ext::DetectorSettings chosen = cv::ocl4dnn_ext::detectorSettingsFor(net, settings.preset.decoder);
    if (extensionOf(settings.proto) == ".cfg")
        takeDarknetsInput(settings.proto, chosen);
    // A pose's points follow the scores, and only the names tell where those end.
    if (extensionOf(settings.model) == ".onnx" && onnxMetadata(settings.model, "kpt_shape"))
        chosen.classCount = static_cast<int>(readOnnxLabels(settings.model).value_or(LabelList()).names.size());
    const Preprocessing& asked = settings.preset.preprocessing;
    chosen.size = asked.size.value_or(chosen.size);
    chosen.mean = asked.mean.value_or(chosen.mean);
    chosen.scale = asked.scale.value_or(chosen.scale);
    chosen.swapRB = asked.rgb.value_or(chosen.swapRB) && chosen.channels == 3;
    return chosen;
}

} // namespace

cv::dnn::Net Network::loadReference() const {
    const LibraryMessages quiet;
    try {
        return loadWithOpenCv();
    } catch (const cv::Exception&) {
        return load();
    }
}

Network openNetwork(const Settings& settings) {
    const bool isBuiltIn = settings.model.empty() && settings.proto.empty();
    Network network = settings.usesDigitModel ? digitNetwork()
                      : isBuiltIn             ? seededNetwork(settings.preset.name)
                                              : trainedNetwork(settings.proto, settings.model);
    cv::dnn::Net net = network.load();
    const LibraryMessages quiet;
    network.settings = detectorSettings(net, settings);
    if (settings.preset.decoder == cv::ocl4dnn_ext::DECODER_SSD)
        examineSsd(network, net, isBuiltIn ? settings.preset.name : settings.model);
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
