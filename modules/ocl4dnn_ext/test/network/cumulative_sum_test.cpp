#include "harness.hpp"

namespace network_test {
namespace {

// OpenCV 4.6's own layer crashes on some of these, so the sums are worked out here.
TEST(CumSum, AlongEachAxisOfAnImage) {
    const Shape shape{2, 6, 5, 37};
    for (const int axis : {0, 1, 2, -1}) {
        NetBuilder builder;
        builder.convolution("conv", builder.input(), 6, 6, {{"kernel_size", 1}});
        cv::Mat expected = cpuAnswer(builder, {randomTensor(shape)}).outputs.at(0).blob;
        const int stride = static_cast<int>(expected.total((axis + 4) % 4 + 1));
        auto* values = expected.ptr<float>();
        for (int index = 0; index < static_cast<int>(expected.total()); ++index)
            if (index / stride % shape[(axis + 4) % 4] > 0)
                values[index] += values[index - stride];

        builder.add("CumSum", "sums", {"conv"}, {{"axis", axis}});
        Net net = onDevice(builder.build());
        net.setInput(randomTensor(shape));
        EXPECT_TRUE(matches(net.forward(), expected)) << axis;
    }
}

std::vector<float> sumsOf(std::vector<float> line, int exclusive, int reverse) {
    NetBuilder builder;
    builder.add("CumSum", "sums", {builder.input()}, {{"axis", 1}, {"exclusive", exclusive}, {"reverse", reverse}});
    Net net = onDevice(builder.build());
    net.setInput(cv::Mat(1, static_cast<int>(line.size()), CV_32F, line.data()));
    return net.forward();
}

TEST(CumSum, ExclusiveAndReversed) {
    using Line = std::vector<float>;
    EXPECT_EQ(sumsOf({1, 2, 4, 8}, 0, 0), (Line{1, 3, 7, 15}));
    EXPECT_EQ(sumsOf({1, 2, 4, 8}, 1, 0), (Line{0, 1, 3, 7}));
    EXPECT_EQ(sumsOf({1, 2, 4, 8}, 0, 1), (Line{15, 14, 12, 8}));
    EXPECT_EQ(sumsOf({1, 2, 4, 8}, 1, 1), (Line{14, 12, 8, 0}));
    EXPECT_EQ(sumsOf({1, INFINITY, 4, 8}, 1, 0), (Line{0, 1, INFINITY, INFINITY}));
}

} // namespace
} // namespace network_test
