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

} // namespace

WeightWatch::WeightWatch(const Network& network) {
    for (const NetworkLayer& layer : network.layers) {
        for (const Mat& blob : layer.blobs) {
            const size_t words = blob.isContinuous() ? blob.total() * blob.elemSize() / 4 : 0;
            for (size_t third = 0; third < 3 && words > 0; ++third) {
                const unsigned char* place = blob.data + 4 * ((words - 1) * third / 2);
                samples_.push_back({place, wordAt(place)});
            }
        }
    }
}

bool WeightWatch::seesAnEdit() const {
    return std::any_of(samples_.begin(), samples_.end(),
                       [](const Sample& sample) { return wordAt(sample.place) != sample.word; });
}

} // namespace cv::ocl4dnn_ext
