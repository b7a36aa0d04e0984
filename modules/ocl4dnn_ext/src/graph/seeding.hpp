// For the self-check's inputs and weights.
#pragma once

#include "weights.hpp"

#include <algorithm>
#include <cmath>
#include <random>

namespace cv::ocl4dnn_ext {

// The standard's distributions differ between libraries.
inline float uniform(std::minstd_rand& random, float low, float high) {
    return low + (high - low) * static_cast<float>(random() % (1 << 24)) / (1 << 24);
}

inline bool isWild(float value) {
    return !(std::abs(value) < 1e15F);
}

inline void tame(std::vector<float>& values) {
    std::replace_if(values.begin(), values.end(), isWild, 0.0F);
}

// A kernel may rightly multiply the padding by a weight that is no number, and must not be barred for it. And weights
// that are all zero would let any kernel pass.
inline void tame(Weights& weights) {
    if (weights.largest() == 0) {
        std::minstd_rand random;
        std::vector<float> seeded(weights.size());
        std::generate(seeded.begin(), seeded.end(), [&] { return uniform(random, -0.05F, 0.05F); });
        weights = Weights(std::move(seeded));
    } else if (!weights.areFinite() || isWild(weights.largest())) {
        std::vector<float> tamed = weights.values().copy();
        tame(tamed);
        weights = Weights(std::move(tamed));
    }
}

} // namespace cv::ocl4dnn_ext
