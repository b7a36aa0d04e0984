#include "harness.hpp"

#include "compiler/launch.hpp"

#include <opencv2/dnn.hpp>

namespace cv::ocl4dnn_ext::test {
namespace {

#include "runtime/frames.h"

// The largest difference from blobFromImage, in grey levels.
double errorOfPreprocessing(Size from, Size to) {
    Mat frame(from, CV_8UC3);
    RNG(1).fill(frame, RNG::UNIFORM, 0, 256);
    const Mat expected = dnn::blobFromImage(frame, 1, to, {1, 2, 3}, true);
    const PreprocessArguments arguments{
        {{0, from.width, from.height, 3}}, 0, divisorOf(to.width), to.height, 3, 1, 1, {1, 2, 3}};

    constexpr int groupSize = 64;
    constexpr int groups = 4;
    Device& device = native().device;
    const Buffer pixels = device.allocate(frame.total() * 3);
    const Buffer input = device.allocate(expected.total() * sizeof(float));
    const Kernel kernel = device.makeKernel({"preprocess", {{"GROUP_SIZE", groupSize}, {"GROUPS_PER_FRAME", groups}}},
                                            native().programs, groups, {pixels, input, byValue(arguments)});
    Mat actual = expected.clone();
    Queue queue(device);
    queue.write(pixels, 0, pixels.bytes, frame.data);
    queue.fill(input, 0, input.bytes, poison);
    queue.launch(kernel);
    queue.read(input, 0, input.bytes, actual.data);
    queue.finish();
    return checkRange(actual) ? norm(actual, expected, NORM_INF) : infinity;
}

TEST(Preprocessing, IsWithinOneGreyLevel) {
    for (const Size from : {Size(1, 1), Size(17, 13), Size(34, 26), Size(5, 40), Size(640, 480), Size(32767, 2)})
        EXPECT_LE(errorOfPreprocessing(from, {17, 13}), 1) << from;
}

TEST(Divisor, IsExactUpToTheLargestIndex) {
    for (const int value : {1, 2, 3, 7, 19, 361, 4096, 90000, 16777217, 2147483647}) {
        const Divisor divisor = divisorOf(value);
        for (const std::int64_t near : {std::int64_t{1}, std::int64_t{value}, std::int64_t{2147483647} / value * value})
            for (std::int64_t index = near - 1; index <= std::min<std::int64_t>(near + 1, 2147483647); ++index)
                EXPECT_EQ(((index * divisor.multiplier >> 32) + index) >> divisor.shift, index / value);
    }
}

TEST(Small, Preprocessing) {
    EXPECT_LE(errorOfPreprocessing({13, 3}, {9, 5}), 1);
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
