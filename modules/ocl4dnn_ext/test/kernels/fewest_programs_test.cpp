#include "compiler/fewest_programs.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext {
namespace {

using Places = std::vector<size_t>;

TEST(FewestPrograms, PrefersOneThatWinsNowhereToTwoThatDo) {
    const std::vector<ProgramTimes> jobs{{{"a", 100}, {"shared", 102}}, {{"b", 100}, {"shared", 102}}};
    EXPECT_EQ(fewestPrograms(jobs, 1.03), (Places{1, 1}));
    EXPECT_EQ(fewestPrograms(jobs, 1), (Places{0, 0}));
}

TEST(FewestPrograms, SlowsASmallJobMoreThanALargeOne) {
    const std::vector<ProgramTimes> jobs{
        {{"large", 1000}, {"other", 1100}}, {{"other", 500}}, {{"small", 10}, {"other", 20}}};
    EXPECT_EQ(fewestPrograms(jobs, 1.03), (Places{0, 0, 1}));
    EXPECT_EQ(fewestPrograms({}, 1.03), Places());
}

TEST(FewestPrograms, TakesTheEarlierOfEqualTimesAndPassesOverAJobWithNone) {
    const std::vector<ProgramTimes> jobs{{{"a", 5}}, {{"b", 5}}, {}, {{"c", 9}, {"b", 5}, {"a", 5}}};
    EXPECT_EQ(fewestPrograms(jobs, 1), (Places{0, 0, 0, 1}));
}

} // namespace
} // namespace cv::ocl4dnn_ext
