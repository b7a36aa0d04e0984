#include "probe_network.hpp"

namespace tool {
namespace {

using support::ints;
using support::NetBuilder;

constexpr int channels = 32;
constexpr int classes = 5;

std::string addBackbone(NetBuilder& net) {
    net.convolution("stem", net.input(), 3, channels, {{"kernel_size", 3}, {"stride", 2}, {"pad", 1}});
    net.add("ReLU", "stem/relu", {net.batchNorm("stem/norm", "stem", channels)});
    net.convolution("depthwise", "stem/relu", channels, channels,
                    {{"kernel_size", 3}, {"pad", 1}, {"group", channels}});
    net.convolution("pointwise", "depthwise", channels, channels, {{"kernel_size", 1}});
    net.add("Eltwise", "product", {"pointwise", "stem/relu"}, {{"operation", "prod"}});
    net.add("Pooling", "largest", {"product"}, {{"pool", "max"}, {"kernel_size", 2}, {"stride", 2}});
    net.convolution("dense", net.add("TanH", "tanh", {"largest"}), channels, channels,
                    {{"kernel_size", 3}, {"pad", 1}});
    return net.add("Normalize", "features", {"dense"}, {{"across_spatial", false}, {"channel_shared", false}},
                   {net.uniform({channels}, 2, 4)});
}

void addClassifier(NetBuilder& net, const std::string& features) {
    net.add("Pooling", "average", {features}, {{"pool", "ave"}, {"global_pooling", true}});
    net.add("InnerProduct", "logits", {"average"}, {{"num_output", classes}},
            {net.normal({classes, channels}, 0.3), net.normal({1, classes}, 0.1)});
}

std::string addHead(NetBuilder& net, const std::string& name, const std::string& features, int outputs) {
    net.convolution(name, features, channels, outputs, {{"kernel_size", 1}});
    net.add("Permute", name + "/permute", {name}, {{"order", ints({0, 2, 3, 1})}});
    return net.add("Flatten", name + "/flat", {name + "/permute"}, {{"axis", 1}});
}

void addDetector(NetBuilder& net, const std::string& features) {
    const std::string locations = addHead(net, "loc", features, 4);
    net.add("Reshape", "rows", {addHead(net, "conf", features, classes)}, {{"dim", ints({0, -1, classes})}});
    net.add("Flatten", "scores", {net.add("Softmax", "softmax", {"rows"}, {{"axis", 2}})}, {{"axis", 1}});
    net.add("PriorBox", "priors", {features, "data"},
            {{"min_size", 12}, {"flip", false}, {"clip", false}, {"variance", support::reals({0.1, 0.1, 0.2, 0.2})}});
    net.add("DetectionOutput", "detections", {locations, "scores", "priors"},
            {{"num_classes", classes},
             {"share_location", true},
             {"background_label_id", 0},
             {"code_type", "CENTER_SIZE"},
             {"confidence_threshold", 0.3},
             {"nms_threshold", 0.45},
             {"top_k", 50},
             {"keep_top_k", 20}});
}

} // namespace

NetBuilder probeNetwork() {
    NetBuilder net;
    const std::string features = addBackbone(net);
    addClassifier(net, features);
    addDetector(net, features);
    return net;
}

cv::Mat probeInput() {
    return support::randomTensor({1, 3, 38, 46});
}

} // namespace tool
