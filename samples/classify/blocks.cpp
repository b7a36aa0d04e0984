#include "blocks.hpp"

#include <opencv2/dnn/all_layers.hpp>

#include <algorithm>

std::vector<Block> findBlocks(const cv::dnn::Net& net, const support::Shape& input) {
    // Layer 0 is the input, and the others are numbered in the order in which they run.
    const std::vector<cv::String> names = net.getLayerNames();
    const int count = static_cast<int>(names.size());
    std::vector<int> lastReader(count + 1);
    for (int id = 1; id <= count; ++id)
        for (const cv::Ptr<cv::dnn::Layer>& source : net.getLayerInputs(id))
            lastReader[std::max(net.getLayerId(source->name), 0)] = id;

    const auto imageSize = [](const support::Shape& shape) {
        return shape.size() == 4 ? cv::Size(shape[3], shape[2]) : cv::Size(1, 1);
    };
    std::vector<Block> blocks;
    bool isComplete = true;
    int farthestReader = 0; // of the layers before the one in hand
    for (int id = 1; id <= count; ++id) {
        const bool isBypassed = farthestReader >= id;
        const bool isActivation = net.getLayer(id).dynamicCast<cv::dnn::ActivationLayer>() != nullptr;
        if (blocks.empty() || (isComplete && !isBypassed && !isActivation)) {
            blocks.emplace_back();
            isComplete = false;
        }
        blocks.back().push_back(names[id - 1]);
        farthestReader = std::max(farthestReader, lastReader[id - 1]);
        const auto [inputs, outputs] = support::layerShapes(net, {input}, id);
        isComplete |= inputs.size() > 1 || (!inputs.empty() && imageSize(inputs[0]) != imageSize(outputs[0]));
    }
    return blocks;
}
