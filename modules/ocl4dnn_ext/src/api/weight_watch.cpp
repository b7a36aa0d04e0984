#include "weight_watch.hpp"

#include <algorithm>
#include <cstring>

namespace cv::ocl4dnn_ext {
namespace {

std::uint32_t wordAt(const unsigned char* place) {
    std::uint32_t word = 0;
    std::memcpy(&word, place, sizeof word);
    return word;
}

bool differsFromCopy(const std::pair<Mat, Mat>& both) {
    const auto& [blob, copy] = both;
    return !copy.empty() && std::memcmp(blob.data, copy.data, copy.total() * copy.elemSize()) != 0;
}

} // namespace

WeightWatch::WeightWatch(const Reader& model) {
    for (int id = 0; id < model.layerCount(); ++id) {
        const ModelLayer& layer = model.layer(id);
        // A program may well reset one sample's initial state alone.
        for (size_t state = 3; (layer.type == "LSTM" || layer.type == "GRU") && state < 5; ++state)
            if (state < layer.blobs.size() && layer.blobs[state].isContinuous())
                states_.emplace_back(layer.blobs[state], layer.blobs[state].clone());
        for (const Mat& blob : layer.blobs) {
            if (blob.type() != CV_32F && blob.isContinuous())
                otherTypes_.emplace_back(blob, blob.clone());
            const size_t words = blob.isContinuous() ? blob.total() * blob.elemSize() / 4 : 0;
            for (size_t third = 0; third < 3 && words > 0; ++third) {
                const unsigned char* place = blob.data + 4 * ((words - 1) * third / 2);
                samples_.push_back({place, wordAt(place)});
            }
        }
    }
}

bool WeightWatch::seesAnEdit() const {
    const auto sampleDiffers = [](const Sample& sample) { return wordAt(sample.place) != sample.word; };
    return std::any_of(samples_.begin(), samples_.end(), sampleDiffers) ||
           std::any_of(otherTypes_.begin(), otherTypes_.end(), differsFromCopy);
}

bool WeightWatch::seesNewState() const {
    return std::any_of(states_.begin(), states_.end(), differsFromCopy);
}

} // namespace cv::ocl4dnn_ext
