// Release 0.2's words for operations and kernels. test/faults uses whole files of that release.
#include "store/migration.hpp"

#include <gtest/gtest.h>

namespace cv::ocl4dnn_ext {
namespace {

TEST(Migration, NamesWhatWasNumbered) {
    const std::string window = " window 2x2 stride 2x2 dilation 1x1 padding 0x0";
    const std::string convolution = "convolution" + window + " groups 1";
    const std::string images = " from f16:1x4x4x8 f16:1x2x2x8 to f16:1x2x2x8/64x32x16x1";
    const std::pair<std::string, std::string> cases[] = {
        {convolution + " activation 6 slopes residual 2" + images + " portable", convolution + images + " portable"},
        {"depthwise" + window + " then " + convolution + " activation 0 residual 0" + images,
         "depthwise" + window + " then " + convolution + images},
        {convolution + " activation 0 residual 1" + images + " & " + convolution + " activation 0 residual 1" + images,
         convolution + images + " & " + convolution + images},
        {"pooling 3" + window + " from f32:1x4x4x8 to f32:1x2x2x8",
         "pooling average" + window + " from f32:1x4x4x8 to f32:1x2x2x8"},
        {"pooling 1" + window + " from f32:1x4x4x8 to f32:1x2x2x8",
         "pooling index" + window + " from f32:1x4x4x8 to f32:1x2x2x8"},
        {"unpool" + window + " from f16:1x2x2x8 f32:1x2x2x8 to f16:1x4x4x8",
         "unpool" + window + " from f16:1x2x2x8 f32:1x2x2x8 to f16:1x4x4x8"},
        {"elementwise 2 activation 0 from f32:2x8 f32:1x8 f32:2x8/1x2 to f32:2x8",
         "elementwise from f32:2x8 f32:2x8/1x2 to f32:2x8"},
        {"region 1 from f32:1x2x2x3x8 to f32:1x2x2x3x8", "region softmax from f32:1x2x2x3x8 to f32:1x2x2x3x8"},
        {"softmax axis 2 from f32:1x48x3 to f32:1x48x3", "softmax axis 2 from f32:1x48x3 to f32:1x48x3"}};
    for (const auto& [earlier, present] : cases) {
        EXPECT_EQ(migratedOperation(earlier), present);
        EXPECT_EQ(migratedOperation(present), present);
    }
    for (const char* odd : {"", "&", "pooling", "pooling 1", "elementwise 0 to", "unpool to", "region 9"})
        EXPECT_NO_THROW(migratedOperation(odd)) << odd;
}

TEST(Migration, RenamesFamiliesAndDatesHashes) {
    EXPECT_EQ(migratedConfiguration("winograd_lanes ROWS=4 LANE_COLUMNS=1"), "winograd_subgroup ROWS=4 LANE_COLUMNS=1");
    EXPECT_EQ(migratedConfiguration("reference"), "reference");
    EXPECT_EQ(migratedSource("d6695756686331e0"), sourceOfVersion(1));
    EXPECT_EQ(migratedSource(sourceOfVersion(7)), sourceOfVersion(7));
}

} // namespace
} // namespace cv::ocl4dnn_ext
