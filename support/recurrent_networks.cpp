#include "support/recurrent_networks.hpp"

#include <opencv2/dnn/all_layers.hpp>

#include <cmath>

namespace support {
namespace {

// As PyTorch starts them, which keeps the state from turning chaotic.
cv::Mat weights(NetBuilder& builder, const Shape& shape, const RecurrentSizes& sizes) {
    const double limit = 1 / std::sqrt(sizes.units);
    return builder.uniform(shape, -limit, limit);
}

int directionsOf(const Parameters& parameters) {
    return parameters.get<bool>("bidirectional", false) ? 2 : 1;
}

std::vector<cv::Mat> gatedBlobs(NetBuilder& builder, int gates, int biasesPerRow, int states,
                                const RecurrentSizes& sizes, const Parameters& parameters) {
    const int rows = directionsOf(parameters) * gates * sizes.units;
    std::vector<cv::Mat> blobs{weights(builder, {rows, sizes.units}, sizes),
                               weights(builder, {rows, sizes.depth}, sizes),
                               builder.uniform({1, biasesPerRow * rows}, -0.3, 0.3)};
    for (int state = 0; state < states; ++state)
        blobs.push_back(builder.uniform({directionsOf(parameters) * sizes.samples, sizes.units}, -sizes.initialRange,
                                        sizes.initialRange));
    return blobs;
}

cv::Ptr<cv::dnn::Layer> createRnn(cv::dnn::LayerParams& parameters) {
    const cv::Ptr<cv::dnn::RNNLayer> layer = cv::dnn::RNNLayer::create(parameters);
    layer->setProduceHiddenOutput(true);
    return layer;
}

} // namespace

std::string addLstm(NetBuilder& builder, const std::string& name, const std::string& from, const RecurrentSizes& sizes,
                    const Parameters& parameters) {
    std::vector<cv::Mat> blobs = gatedBlobs(builder, 4, 1, 2, sizes, parameters);
    while (parameters.get<bool>("use_peephole", false) && blobs.size() < 8)
        blobs.push_back(cv::Mat::diag(builder.uniform({sizes.units, 1}, -1, 1)));
    return builder.add("LSTM", name, {from}, parameters, blobs);
}

std::string addGru(NetBuilder& builder, const std::string& name, const std::string& from, const RecurrentSizes& sizes,
                   const Parameters& parameters) {
    return builder.add("GRU", name, {from}, parameters, gatedBlobs(builder, 3, 2, 1, sizes, parameters));
}

std::string addRnn(NetBuilder& builder, const std::string& name, const std::string& from, const RecurrentSizes& sizes,
                   int outputs) {
    [[maybe_unused]] static const bool isRegistered = (cv::dnn::LayerFactory::registerLayer("RNN", createRnn), true);
    std::vector<cv::Mat> blobs;
    for (const Shape& shape : {Shape{sizes.units, sizes.depth}, Shape{1, sizes.units}, Shape{sizes.units, sizes.units},
                               Shape{outputs, sizes.units}, Shape{1, outputs}})
        blobs.push_back(weights(builder, shape, sizes));
    return builder.add("RNN", name, {from}, {}, blobs);
}

NetBuilder textRecognizer(int samples) {
    NetBuilder builder;
    std::string last = builder.input();
    int channels = 1;
    for (const int next : {16, 32, 48, 64}) {
        const std::string name = std::to_string(next);
        last = builder.convolution("conv" + name, last, channels, next, {{"kernel_size", 3}, {"pad", 1}});
        last = builder.add("ReLU", "relu" + name, {builder.batchNorm("bn" + name, last, next)});
        const int across = next <= 32 ? 2 : 1;
        last = builder.add(
            "Pooling", "pool" + name, {last},
            {{"pool", "max"}, {"kernel_h", 2}, {"kernel_w", across}, {"stride_h", 2}, {"stride_w", across}});
        channels = next;
    }
    builder.convolution("columns", last, channels, channels, {{"kernel_h", 2}, {"kernel_w", 1}});
    builder.add("Permute", "sequence", {"columns"}, {{"order", ints({3, 0, 1, 2})}});
    addLstm(builder, "lstm1", "sequence", {channels, 48, samples}, {{"bidirectional", true}});
    builder.innerProduct("embedding", "lstm1", 96, 48, {{"axis", 2}});
    addLstm(builder, "lstm2", "embedding", {48, 48, samples}, {{"bidirectional", true}});
    builder.add("Softmax", "prob", {builder.innerProduct("scores", "lstm2", 96, 37, {{"axis", 2}})}, {{"axis", 2}});
    return builder;
}

} // namespace support
