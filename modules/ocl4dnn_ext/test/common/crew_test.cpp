#include "common/crew.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <future>
#include <numeric>
#include <stdexcept>

namespace cv::ocl4dnn_ext {
namespace {

bool doesEachPieceOnce(Crew& crew, size_t pieces) {
    std::vector<int> turns(pieces);
    crew.forEach(pieces, 1, [&](size_t piece) {
        std::this_thread::yield();
        ++turns[piece];
    });
    return turns == std::vector<int>(pieces, 1);
}

TEST(Crew, HasDoneEachPieceOnceWhenItReturns) {
    Crew crew;
    for (size_t pieces = 0; pieces < 200; ++pieces)
        EXPECT_TRUE(doesEachPieceOnce(crew, pieces)) << pieces;
}

TEST(Crew, PassesAnExceptionOnAndGoesOnWorking) {
    Crew crew;
    constexpr size_t pieces = 16;
    for (size_t failing = 0; failing < pieces; ++failing) {
        std::atomic<size_t> begun = 0;
        const auto work = [&](size_t piece) {
            ++begun;
            if (piece >= failing)
                throw std::length_error("too long");
        };
        EXPECT_THROW(crew.forEach(pieces, 1, work), std::length_error);
        EXPECT_EQ(begun, pieces);
    }
    EXPECT_TRUE(doesEachPieceOnce(crew, pieces));
}

TEST(Crew, ServesCallersThatFindItBusy) {
    Crew crew;
    const auto call = [&] {
        std::atomic<int> faults = 0;
        for (int round = 0; round < 50; ++round)
            crew.forEach(4, 1, [&](size_t /*piece*/) { faults += doesEachPieceOnce(crew, 8) ? 0 : 1; });
        return faults.load();
    };
    std::future<int> other = std::async(std::launch::async, call);
    EXPECT_EQ(call(), 0);
    EXPECT_EQ(other.get(), 0);
}

TEST(Crew, ReportsOnlyTheBytesThatItHasCopied) {
    Crew crew;
    std::vector<int> from(300001);
    std::iota(from.begin(), from.end(), 1);
    for (const Reading reading : {Reading::ByHost, Reading::ByDevice}) {
        std::vector<int> to(from.size());
        size_t reported = 0;
        copyTogether(crew, to.data(), from.data(), from.size() * sizeof(int), reading, [&](size_t bytes) {
            const size_t copied = bytes / sizeof(int);
            EXPECT_TRUE(std::equal(to.data() + reported, to.data() + copied, from.data() + reported));
            reported = copied;
        });
        EXPECT_EQ(reported, from.size());
    }
}

} // namespace
} // namespace cv::ocl4dnn_ext
