#include "compiler/fewest_programs.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext {
namespace {

using Programs = std::set<std::string>;

TEST(FewestPrograms, PrefersOneThatWinsNowhereToTwoThatDo) {
    const std::vector<ProgramTimes> jobs{{{"a", 100}, {"shared", 102}}, {{"b", 100}, {"shared", 102}}};
    EXPECT_EQ(fewestPrograms(jobs, 1.03), Programs{"shared"});
    EXPECT_EQ(fewestPrograms(jobs, 1), (Programs{"a", "b"}));
}

TEST(FewestPrograms, SlowsASmallJobMoreThanALargeOne) {
    const std::vector<ProgramTimes> jobs{
        {{"large", 1000}, {"other", 1100}}, {{"other", 500}}, {{"small", 10}, {"other", 20}}};
    EXPECT_EQ(fewestPrograms(jobs, 1.03), (Programs{"large", "other"}));
    EXPECT_EQ(fewestPrograms({}, 1.03), Programs());
}

} // namespace
} // namespace cv::ocl4dnn_ext
