#include "harness.hpp"

#include "tuning/seeded_inputs.hpp"

namespace cv::ocl4dnn_ext::test {
namespace {

TEST(Recurrence, OnTheHostPassesItsOwnCheck) {
    for (Job job : {withCells(recurrence(LSTM_CELL, {3, 4, 2, 9})), inHalves(recurrence(GRU_CELL, {5, 2, 1, 7})),
                    recurrence(PLAIN_CELL, {4, 3, 1, 11})}) {
        constexpr size_t storageBytes = 1 << 17;
        job.locate({0, storageBytes, 2 * storageBytes, 3 * storageBytes, 4 * storageBytes});
        HostArena arena(5 * storageBytes);
        seedInputs(job.task(), arena, 1);
        Expectations expectations(job.task(), arena, {1 << 20});
        EXPECT_TRUE(Recurrence::definition().runOnHost(job.task(), arena));
        EXPECT_EQ(expectations.consumeOutputs(arena), "");

        // The reference reads the outputs, yet one wrong element among them must not pass.
        const Operand& hidden = job.task().outputs[0];
        for (const float wrong : {2.0F, std::numeric_limits<float>::quiet_NaN()}) {
            Recurrence::definition().runOnHost(job.task(), arena);
            arena.store(hidden, hidden.offsetOf({1, 1, 0, 5}), wrong);
            EXPECT_NE(expectations.consumeOutputs(arena), "") << describe(job);
        }
    }
}

TEST(Small, Recurrences) {
    const Job lstm = withCells(recurrence(LSTM_CELL, {2, 2, 2, 5}));
    const Job plain = inHalves(recurrence(PLAIN_CELL, {2, 1, 1, 17}));
    sweep("resident", resident(4, 4), {lstm, plain});
    sweep("steps_reference", {}, {recurrence(GRU_CELL, {2, 1, 1, 3})});
    sweep("steps_tiled", tiled(8, 16, 1, 4, 8, 1), {lstm, plain});
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
