#include "detection_output.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace cv::ocl4dnn_ext {
namespace {

using Box = std::array<float, 4>;

struct Detection {
    int label = 0;
    int prior = 0;
    float score = 0;
    Box box{};
};

Box decode(const DetectionOutput& detection, const float* offset, const float* prior, const float* variance) {
    Box delta = detection.swapsXY ? Box{offset[1], offset[0], offset[3], offset[2]}
                                  : Box{offset[0], offset[1], offset[2], offset[3]};
    Box box{};
    for (size_t side = 0; side < 4; ++side) {
        delta[side] *= detection.usesVariances ? variance[side] : 1;
        box[side] = prior[side] + delta[side];
    }
    for (size_t axis = 0; axis < 2 && detection.centerSize; ++axis) {
        const float size = prior[axis + 2] - prior[axis] + (detection.inPixels ? 1.0F : 0.0F);
        const float center = delta[axis] * size + (prior[axis] + size / 2);
        const float halfSize = std::exp(delta[axis + 2]) * size / 2;
        box[axis] = center - halfSize;
        box[axis + 2] = center + halfSize;
    }
    for (size_t side = 0; side < 4 && detection.clips; ++side)
        box[side] = std::clamp(box[side], 0.0F, side % 2 == 0 ? detection.clipRight : detection.clipBottom);
    return box;
}

float areaOf(const Box& box, float edge) {
    return box[2] < box[0] || box[3] < box[1] ? 0 : (box[2] - box[0] + edge) * (box[3] - box[1] + edge);
}

float overlapOf(const Box& a, const Box& b, float edge) {
    const float common =
        areaOf({std::max(a[0], b[0]), std::max(a[1], b[1]), std::min(a[2], b[2]), std::min(a[3], b[3])}, edge);
    return common > 0 ? common / (areaOf(a, edge) + areaOf(b, edge) - common) : 0;
}

void keepBest(std::vector<Detection>& detections, int count) {
    std::stable_sort(detections.begin(), detections.end(),
                     [](const Detection& a, const Detection& b) { return a.score > b.score; });
    detections.resize(std::min<size_t>(detections.size(), count));
}

// `offsets` and `scores` are those of one image.
std::vector<Detection> detectClass(const DetectionOutput& detection, int label, const float* offsets,
                                   const float* scores, const float* priors) {
    std::vector<Detection> candidates;
    for (int prior = 0; prior < detection.priors; ++prior)
        if (const float score = scores[prior * detection.classes + label]; score > detection.scoreThreshold)
            candidates.push_back({label, prior, score});
    keepBest(candidates, detection.candidatesPerClass);

    std::vector<Detection> kept;
    for (Detection& candidate : candidates) {
        const size_t prior = candidate.prior;
        const size_t slot = detection.sharesBoxes ? prior : prior * detection.classes + label;
        candidate.box =
            decode(detection, offsets + 4 * slot, priors + 4 * prior, priors + 4 * (detection.priors + prior));
        const auto suppresses = [&](const Detection& better) {
            return overlapOf(better.box, candidate.box, detection.inPixels ? 1 : 0) > detection.overlapThreshold;
        };
        if (static_cast<int>(kept.size()) < detection.rowsPerImage &&
            std::none_of(kept.begin(), kept.end(), suppresses))
            kept.push_back(candidate);
    }
    return kept;
}

} // namespace

std::vector<float> detect(const DetectionOutput& detection, const float* offsets, const float* scores,
                          const float* priors) {
    const size_t scoresPerImage = static_cast<size_t>(detection.priors) * detection.classes;
    const size_t offsetsPerImage = 4 * (detection.sharesBoxes ? detection.priors : scoresPerImage);
    std::vector<float> rows;
    for (int image = 0; image < detection.images; ++image) {
        std::vector<Detection> found;
        for (int label = 0; label < detection.classes; ++label)
            if (label != detection.backgroundClass)
                for (const Detection& each : detectClass(detection, label, offsets + image * offsetsPerImage,
                                                         scores + image * scoresPerImage, priors))
                    found.push_back(each);
        keepBest(found, detection.rowsPerImage);
        if (detection.groupsByClass)
            std::stable_sort(found.begin(), found.end(),
                             [](const Detection& a, const Detection& b) { return a.label < b.label; });
        for (const Detection& each : found) {
            rows.insert(rows.end(), {static_cast<float>(image), static_cast<float>(each.label), each.score});
            rows.insert(rows.end(), each.box.begin(), each.box.end());
        }
    }
    rows.resize(size_t{7} * detection.images * detection.rowsPerImage);
    return rows;
}

} // namespace cv::ocl4dnn_ext
