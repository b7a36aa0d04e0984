#include "reference_region.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

float squashed(const Region& region, float x) {
    return region.kind == Region::AlreadyActivated ? x : 1 / (1 + std::exp(-x));
}

bool overlap(const float* a, const float* b, float threshold) {
    const auto shared = [&](int axis) {
        const float end = std::min(a[axis] + a[axis + 2] / 2, b[axis] + b[axis + 2] / 2);
        return std::max(end - std::max(a[axis] - a[axis + 2] / 2, b[axis] - b[axis + 2] / 2), 0.0F);
    };
    const float areas = a[2] * a[3] + b[2] * b[3];
    const float intersection = shared(0) * shared(1);
    // OpenCV takes two empty boxes for the same one.
    if (areas <= std::numeric_limits<double>::epsilon())
        return threshold < 1;
    return intersection > threshold * (areas - intersection);
}

} // namespace

float scoreIn(const Region& region, const float* cell, int length, int position) {
    const float objectness = squashed(region, cell[objectnessInCell]);
    if (objectness < region.leastObjectness)
        return 0;
    if (region.kind != Region::SoftmaxScores)
        return objectness * squashed(region, cell[position]);
    double sum = 0;
    for (int other = firstScoreInCell; other < length; ++other)
        sum += std::exp(double{cell[other]} - cell[position]);
    return static_cast<float>(objectness / sum);
}

float decodedElement(const Region& region, const float* cell, const Shape& shape, const Shape& at) {
    const int position = at[4];
    const float x = cell[position];
    if (position < 2) {
        const float center = (squashed(region, x) - 0.5F) * region.centerScale + 0.5F;
        return (static_cast<float>(at[2 - position]) + center) / static_cast<float>(shape[2 - position]);
    }
    if (position < objectnessInCell)
        return (region.kind == Region::AlreadyActivated ? 4 * x * x : std::exp(x)) *
               region.anchors[2 * at[3] + position - 2];
    if (position == objectnessInCell)
        return squashed(region, x);
    const float score = scoreIn(region, cell, shape[4], position);
    return score > region.scoreThreshold ? score : 0;
}

std::vector<float> suppressed(const RegionSuppression& suppression, const float* cells, const Shape& shape) {
    std::vector<float> result(cells, cells + elementCount(shape));
    for (int image = 0; image < shape[0]; ++image) {
        for (int position = firstScoreInCell; position < shape[2]; ++position) {
            std::vector<float*> boxes;
            for (int box = image * shape[1]; box < (image + 1) * shape[1]; ++box)
                if (float* cell = &result[static_cast<size_t>(box) * shape[2]]; cell[position] > 0)
                    boxes.push_back(cell);
            std::stable_sort(boxes.begin(), boxes.end(),
                             [&](const float* a, const float* b) { return a[position] > b[position]; });
            for (size_t best = 0; best < boxes.size(); ++best)
                for (size_t other = best + 1; other < boxes.size() && boxes[best][position] > 0; ++other)
                    if (overlap(boxes[best], boxes[other], suppression.overlapThreshold))
                        boxes[other][position] = 0;
        }
    }
    return result;
}

} // namespace cv::ocl4dnn_ext
