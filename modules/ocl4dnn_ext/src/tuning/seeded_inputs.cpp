#include "seeded_inputs.hpp"

#include "graph/reference.hpp"
#include "graph/reference_region.hpp"

#include <algorithm>
#include <random>

namespace cv::ocl4dnn_ext {
namespace {

// The standard's distributions differ between libraries.
float uniform(std::minstd_rand& random, float low, float high) {
    return low + (high - low) * static_cast<float>(random() % (1 << 24)) / (1 << 24);
}

void seedDetection(const Task& task, HostArena& arena, std::minstd_rand& random) {
    const DetectionOutput& detection = *task.as<DetectionOutput>();
    std::generate_n(arena.floats(task.inputs[0]), task.inputs[0].span(), [&] { return uniform(random, -1, 1); });

    // One crowded class takes the kernels' long path, and the sparse ones their short one.
    const int crowded = (detection.backgroundClass + 1) % detection.classes;
    const float threshold = std::clamp(detection.scoreThreshold, -100.0F, 100.0F);
    float* scores = arena.floats(task.inputs[1]);
    for (int index = 0; index < task.inputs[1].span(); ++index) {
        const float wanted = index % detection.classes == crowded ? 600 : 20;
        const bool isCandidate = uniform(random, 0, static_cast<float>(detection.priors)) < wanted;
        scores[index] = threshold + (isCandidate ? uniform(random, 0, 1) : uniform(random, -1, 0));
    }

    float* priors = arena.floats(task.inputs[2]);
    std::fill_n(priors, task.inputs[2].span(), 0.1F);
    for (int index = 0; index < 2 * detection.priors; ++index) {
        float* side = priors + index / 2 * 4 + index % 2;
        const float extent = index % 2 == 0 ? detection.clipRight : detection.clipBottom;
        side[0] = extent * uniform(random, -0.1F, 0.8F);
        side[2] = side[0] + extent * uniform(random, 0.1F, 0.4F);
    }
}

// An overlap within rounding of the threshold may rightly go either way.
bool isClearCut(const Task& task, const HostArena& arena) {
    const auto detectWith = [&](float factor) {
        DetectionOutput detection = *task.as<DetectionOutput>();
        detection.overlapThreshold *= factor;
        return detect(detection, arena.floats(task.inputs[0]), arena.floats(task.inputs[1]),
                      arena.floats(task.inputs[2]));
    };
    return detectWith(1 - 2e-5F) == detectWith(1 + 2e-5F);
}

// A value within rounding of a cut-off may rightly go either way, so such a cell gets another objectness.
void avoidCutOffs(const Region& region, const Operand& input, HostArena& arena, std::minstd_rand& random) {
    const int length = input.shape.back();
    const auto isNear = [](float value, float cutOff) { return std::abs(value - cutOff) < 2e-5F * value; };
    for (float* cell = arena.floats(input); cell < arena.floats(input) + input.span(); cell += length) {
        const auto isClear = [&] {
            for (int position = firstScoreInCell; position < length; ++position)
                if (isNear(scoreIn(region, cell, length, position), region.scoreThreshold))
                    return false;
            return std::abs(cell[objectnessInCell]) > 1e-4F;
        };
        while (!isClear())
            cell[objectnessInCell] = uniform(random, -1, 1);
    }
}

// On this grid every area is exact, and some scores tie.
void seedCells(const Operand& input, HostArena& arena, std::minstd_rand& random) {
    constexpr unsigned candidatesPerClass = 40;
    for (int index = 0; index < input.span(); ++index) {
        const bool isZero =
            index % input.shape[2] >= firstScoreInCell && random() % input.shape[1] >= candidatesPerClass;
        arena.floats(input)[index] = isZero ? 0 : static_cast<float>(1 + random() % 64) / 64;
    }
}

void seedIndices(const Unpool& unpool, const Operand& indices, HostArena& arena, std::minstd_rand& random) {
    std::int64_t element = 0;
    forEachOffset(indices, [&](int offset) {
        const Shape at = coordinatesOf(element++, indices.shape);
        const int y = unpool.window.y.inputPosition(at[1], static_cast<int>(random() % unpool.window.y.size));
        const int x = unpool.window.x.inputPosition(at[2], static_cast<int>(random() % unpool.window.x.size));
        arena.store(indices, offset, static_cast<float>(y * unpool.pooledWidth + x));
    });
}

} // namespace

void seedInputs(const Task& task, HostArena& arena, float scale) {
    std::minstd_rand random;
    if (task.as<DetectionOutput>()) {
        constexpr int mostAttempts = 20;
        int attempts = 0;
        do
            seedDetection(task, arena, random);
        while (!isClearCut(task, arena) && ++attempts < mostAttempts);
        return;
    }
    // A prime period lines up with no tensor's shape.
    constexpr size_t period = 4099;
    std::vector<float> values(period);
    for (const Operand& input : task.inputs) {
        std::generate(values.begin(), values.end(), [&] { return uniform(random, -scale, scale); });
        size_t index = 0;
        forEachOffset(input, [&](int offset) { arena.store(input, offset, values[index++ % period]); });
    }
    if (const auto* region = task.as<Region>())
        avoidCutOffs(*region, task.inputs[0], arena, random);
    else if (task.as<RegionSuppression>())
        seedCells(task.inputs[0], arena, random);
    else if (const auto* unpool = task.as<Unpool>())
        seedIndices(*unpool, task.inputs[1], arena, random);
}

} // namespace cv::ocl4dnn_ext
