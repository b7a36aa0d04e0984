#include "net_state.hpp"

#include "common/error.hpp"

#include <cstring>

namespace cv::ocl4dnn_ext {

struct NetState::Members {
    Ptr<dnn::Layer> inputLayer;
    std::vector<Pin> wanted;
    std::map<int, LayerState> layers;
};

// Releases differ in the few words that come before the input layer.
NetState::Members* NetState::find(const dnn::Net& net) {
    constexpr int mostWords = 12;
    static_assert(sizeof net == sizeof(Ptr<char>));
    void** words = nullptr;
    std::memcpy(static_cast<void*>(&words), static_cast<const void*>(&net), sizeof words);
    void** const place = std::find(words, words + mostWords, net.getLayer(0).get());
    return place == words + mostWords ? nullptr : reinterpret_cast<Members*>(place);
}

// Sizes come first: they are read without following a pointer.
bool NetState::hasExpectedLayout() {
    dnn::Net net;
    dnn::LayerParams parameters;
    parameters.set("mark", 7);
    net.connect(0, 3, net.addLayer("only", "Identity", parameters), 0);
    const Members* members = find(net);
    if (!members || members->layers.size() != 2 || !members->wanted.empty())
        return false;
    const LayerState& only = members->layers.at(1);
    return only.id == 1 && only.depth == CV_32F && only.inputs.size() == 1 && only.inputLayers.empty() &&
           members->layers.at(0).connectedOutputs.size() == 1 && only.name == "only" && only.type == "Identity" &&
           only.parameters.has("mark") && only.inputs[0].port == 3;
}

NetState::NetState(const dnn::Net& net) : members_(find(net)) {
    static const bool isUnderstood = hasExpectedLayout();
    if (!isUnderstood)
        fail("OpenCV " + getVersionString() + " keeps a Net's layers in a way that this release does not know");
}

int NetState::layerCount() const {
    return static_cast<int>(members_->layers.size());
}

LayerState& NetState::layer(int id) const {
    return members_->layers.at(id);
}

const std::vector<Pin>& NetState::wanted() const {
    return members_->wanted;
}

namespace {

struct InstanceAndBlobs {
    Ptr<dnn::Layer> instance;
    std::vector<Mat> outputs;
};

void** wordsAfter(LayerState& state) {
    return reinterpret_cast<void**>(&state + 1);
}

// Builds differ in the few lists that come between a LayerState and these.
InstanceAndBlobs* restOf(const dnn::Net& net, int layer) {
    static const std::optional<std::ptrdiff_t> distance = []() -> std::optional<std::ptrdiff_t> {
        constexpr int mostWords = 18;
        dnn::Net trial;
        trial.setInputsNames({"first", "second"});
        trial.setInput(Mat(1, 3, CV_32F, Scalar(0)), "second");
        void** const words = wordsAfter(NetState(trial).layer(0));
        void** const place = std::find(words, words + mostWords, trial.getLayer(0).get());
        if (place == words + mostWords)
            return std::nullopt;
        const std::vector<Mat>& blobs = reinterpret_cast<InstanceAndBlobs*>(place)->outputs;
        return blobs.size() == 2 && blobs[1].total() == 3 ? std::optional(place - words) : std::nullopt;
    }();
    return distance ? reinterpret_cast<InstanceAndBlobs*>(wordsAfter(NetState(net).layer(layer)) + *distance) : nullptr;
}

} // namespace

dnn::Layer* instanceOf(const dnn::Net& net, int layer) {
    InstanceAndBlobs* rest = restOf(net, layer);
    return rest ? rest->instance.get() : nullptr;
}

std::vector<Mat>* outputBlobsOf(const dnn::Net& net, int layer) {
    InstanceAndBlobs* rest = restOf(net, layer);
    return rest ? &rest->outputs : nullptr;
}

} // namespace cv::ocl4dnn_ext
