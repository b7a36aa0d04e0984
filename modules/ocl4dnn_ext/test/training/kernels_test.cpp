// Training's kernels on the test bench, against their host references.
#include "ops/product/product_sweep.hpp"
#include "ops/window/window_sweep.hpp"
#include "training/bound_graph.hpp"
#include "training/kernels/operations.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext::test {
namespace {

using namespace training;

Sweep& sweep() {
    static Sweep own(trainingTarget({}), [](const Trial& trial) { EXPECT_EQ(trial.run(), "") << trial.text(); });
    return own;
}

void runOffered(const std::vector<Job>& jobs) {
    sweep().runOffered(jobs, sweep().native());
    sweep().runOffered(jobs, sweep().asGpu());
}

Job weightGradient(const Shape& image, const Window& window, int columns, int groups, int parts) {
    return jobOf(WeightGradient{window, groups}, {image, slidOver(image, window, columns)},
                 {parts, window.taps(), image[3] / groups, columns});
}

Job stepsBack(CellKind cell, int steps, int samples, int units, bool isReversed = false) {
    Recurrence forward{cell};
    forward.isReversed = isReversed;
    forward.weights = Weights(seeded(static_cast<size_t>(units) * units * forward.gates(), 0.3F));
    const Shape states{steps, samples, units};
    const Shape gates{steps, samples, units, forward.gates()};
    return jobOf(RecurrenceGradient{forward},
                 cell == LSTM_CELL ? std::vector{states, gates, states, states} : std::vector{states, states}, gates);
}

TEST(TrainingKernels, WeightGradient) {
    runOffered({weightGradient({2, 7, 9, 3}, square(3, 2, 1), 5, 1, 3),
                weightGradient({3, 6, 5, 8}, square(3, 1, 2, 2), 16, 2, 4),
                weightGradient({2, 5, 5, 6}, square(2), 6, 6, 1)});
}

TEST(TrainingKernels, WindowSpread) {
    const auto spread = [](const Shape& image, const Window& window, size_t inputs) {
        return jobOf(WindowSpread{window}, std::vector(inputs, slidOver(image, window, image[3])), image);
    };
    runOffered({spread({2, 7, 8, 3}, square(3, 2, 1), 1), scaledAndShifted(spread({2, 9, 6, 8}, square(3, 2), 2)),
                spread({1, 8, 8, 3}, square(2, 3), 2)});
}

TEST(TrainingKernels, Noise) {
    runOffered({jobOf(Noise{7}, {{2}}, {3, 101})});
}

TEST(TrainingKernels, StepsBack) {
    const Job lstm = stepsBack(LSTM_CELL, 4, 19, 13, true);
    const Job plain = stepsBack(PLAIN_CELL, 3, 5, 43);
    sweep().run("backward_reference", {}, {lstm, plain, stepsBack(PLAIN_CELL, 1, 2, 3)});
    sweep().run("backward_direct", direct(4, 1, sweep().native()), {lstm}, sweep().native());
    sweep().run("backward_tiled", tiled(16, 32, 4, 4, 16, 2), {lstm, plain});
    sweep().run("backward_matrix", matrix(2, 1, 2, 1, 2, 4), {lstm});
    sweep().run("backward_inner_product", {{"ROWS", 1}}, {plain});
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
