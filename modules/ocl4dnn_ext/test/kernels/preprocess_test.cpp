#include "harness.hpp"

#include "api/frame_trays.hpp"
#include "compiler/launch.hpp"
#include "runtime/preprocessor.hpp"

#include <opencv2/imgproc.hpp>

namespace cv::ocl4dnn_ext::test {
namespace {

DetectorSettings settingsFor(Size size, Fit fit = FIT_STRETCH, FrameFormat format = FRAME_GREY) {
    DetectorSettings settings{size, 1, {1, 2, 3}, true};
    settings.fit = fit;
    settings.frameFormat = format;
    return settings;
}

// With gaps between its rows.
Mat noise(Size picture, FrameFormat format) {
    const Size size(picture.width, format == FRAME_GREY ? picture.height : picture.height / 2 * 3);
    Mat wider(size + Size(3, 0), format == FRAME_GREY ? CV_8UC3 : CV_8U);
    RNG(1).fill(wider, RNG::UNIFORM, 0, 256);
    return wider(Rect({}, size));
}

Mat expectedInput(const Mat& source, const DetectorSettings& settings, const Rect& place) {
    Mat picture = source.clone();
    if (source.channels() == 1)
        cvtColor(picture, picture, settings.frameFormat == FRAME_NV12 ? COLOR_YUV2BGR_NV12 : COLOR_YUV2BGR_I420);
    Mat input(settings.size, CV_8UC3, Scalar::all(114));
    resize(picture, input(place), place.size());
    return input;
}

// The kernel's largest difference from OpenCV's functions, in grey levels.
double errorOfPreprocessing(Size from, const DetectorSettings& settings, const Rect& place) {
    const Mat source = noise(from, settings.frameFormat);
    Frame frame(source.size(), source.channels(), settings);
    Bytes packed(frame.bytes());
    Crew crew;
    frame.pack(source, packed.data(), crew);
    const Mat picture = expectedInput(source, settings, place);
    EXPECT_EQ(norm(frame.fitted(settings), picture, NORM_INF), 0) << "on the host";
    const Mat expected = dnn::blobFromImage(picture, 1, {}, {1, 2, 3}, true);
    const PreprocessArguments arguments{
        {frame.layout()}, 0, divisorOf(settings.size.width), settings.size.height, 3, 1, 114, 1, {1, 2, 3}};

    constexpr int groupSize = 64;
    constexpr int groups = 4;
    Device& device = native().device;
    const Buffer pixels = device.allocate(packed.size());
    const Buffer input = device.allocate(expected.total() * sizeof(float));
    const Kernel kernel = device.makeKernel({"preprocess", {{"GROUP_SIZE", groupSize}, {"GROUPS_PER_FRAME", groups}}},
                                            native().programs, groups, {pixels, input, byValue(arguments)});
    Mat actual = expected.clone();
    Queue queue(device);
    queue.write(pixels, 0, pixels.bytes, packed.data());
    queue.fill(input, 0, input.bytes, poison);
    queue.launch(kernel);
    queue.read(input, 0, input.bytes, actual.data);
    queue.finish();
    return checkRange(actual) ? norm(actual, expected, NORM_INF) : infinity;
}

double errorOfStretching(Size from, Size to, FrameFormat format = FRAME_GREY) {
    return errorOfPreprocessing(from, settingsFor(to, FIT_STRETCH, format), {{}, to});
}

TEST(Preprocessing, IsWithinOneGreyLevel) {
    for (const Size from : {Size(1, 1), {17, 13}, {34, 26}, {5, 40}, {51, 39}, {640, 480}, {32767, 2}, {2, 32767}})
        EXPECT_LE(errorOfStretching(from, {17, 13}), 1) << from;
}

TEST(Preprocessing, ConvertsNv12AndI420) {
    for (const FrameFormat format : {FRAME_NV12, FRAME_I420})
        for (const Size from : {Size(2, 2), {16, 14}, {10, 6}, {34, 28}, {48, 42}, {50, 70}, {640, 482}})
            EXPECT_LE(errorOfStretching(from, {16, 14}, format), 1) << from << " in format " << format;
}

TEST(Preprocessing, PadsAsUltralyticsAndYoloXDo) {
    const Size to(16, 16);
    // 16 x 10.67, and so on.
    EXPECT_LE(errorOfPreprocessing({48, 32}, settingsFor(to, FIT_CENTER), {0, 2, 16, 11}), 1);
    EXPECT_LE(errorOfPreprocessing({48, 32}, settingsFor(to, FIT_TOP_LEFT), {0, 0, 16, 10}), 1);
    EXPECT_LE(errorOfPreprocessing({6, 10}, settingsFor(to, FIT_CENTER, FRAME_NV12), {3, 0, 10, 16}), 1);
    EXPECT_LE(errorOfPreprocessing({900, 2}, settingsFor(to, FIT_CENTER, FRAME_I420), {0, 7, 16, 1}), 1);
}

TEST(Preprocessing, CopiesOnlyTheRowsThatItReads) {
    const DetectorSettings settings = settingsFor({640, 640}, FIT_CENTER, FRAME_NV12);
    EXPECT_EQ(Frame({1920, 1620}, 1, settings).bytes(), 2 * 360 * 1920);
    EXPECT_EQ(Frame({3840, 2160}, 3, settings).bytes(), 2 * 360 * 3840 * 3);
    EXPECT_EQ(Frame({1280, 1080}, 1, settings).bytes(), 1280 * 1080);
}

constexpr int batch = 8;

std::vector<float> inputOnHost(const Feed& feed, const DetectorSettings& settings) {
    std::vector<float> values(size_t{batch} * 3 * settings.size.area());
    feed.toHost(values.data());
    return values;
}

std::vector<float> inputOnDevice(const Feed& feed, const DetectorSettings& settings) {
    std::vector<float> values(size_t{batch} * 3 * settings.size.area());
    const Buffer input = native().device.allocate(values.size() * sizeof(float));
    Queue queue(native().device);
    feed.toDevice(queue, input, 0);
    queue.read(input, 0, input.bytes, values.data());
    queue.finish();
    return values;
}

TEST(Preprocessing, UploadsNeighboursInAnyOrder) {
    Target target(native().device, native().families, {}, false);
    target.traits.sharesHostMemory = false;
    const DetectorSettings settings = settingsFor({17, 13});
    Preprocessor preprocessor(settings, target);
    ASSERT_EQ(preprocessor.fallbackReason(), "");
    FrameTrays trays(nullptr, 5);
    std::vector<Mat> rooms;
    std::vector<Frame> packed;
    Crew crew;
    for (const int width : {30, 25, 21, 29, 20, 28, 27}) {
        const Mat source = noise({width, 20}, FRAME_GREY);
        Frame& frame = packed.emplace_back(source.size(), source.channels(), settings);
        frame.pack(source, rooms.emplace_back(trays.take(frame.deviceBytes())).data, crew);
    }
    const std::vector<Frame> frames{packed[6], packed[1], packed[4], packed[0], packed[3]};
    const Feed feed = preprocessor.feedOf(frames, batch);
    EXPECT_LE(norm(inputOnDevice(feed, settings), inputOnHost(feed, settings), NORM_INF), 1);
}

// Five frames on two trays, which another thread packs only once they are being read.
double errorWithLateFrames(Preprocessor& preprocessor, const DetectorSettings& settings, int widthStep,
                           decltype(inputOnHost)& read) {
    FrameTrays trays(nullptr, 3);
    std::vector<Mat> sources;
    std::vector<Mat> rooms;
    std::vector<Frame> frames;
    for (int image = 0; image < 5; ++image) {
        const Mat& source = sources.emplace_back(noise({50 + image * widthStep, 60}, settings.frameFormat) + image * 9);
        Frame& frame = frames.emplace_back(source.size(), source.channels(), settings);
        frame.expectAt(rooms.emplace_back(trays.take(frame.deviceBytes())).setTo(0).data);
    }
    std::future<void> packing = std::async(std::launch::async, [&, own = frames]() mutable {
        Crew crew;
        for (size_t image = own.size(); image-- > 0;) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
            own[image].pack(sources[image], rooms[image].data, crew);
        }
    });
    const Feed feed = preprocessor.feedOf(frames, batch);
    const std::vector<float> actual = read(feed, settings);
    packing.get();
    return norm(actual, inputOnHost(feed, settings), NORM_INF);
}

TEST(Preprocessing, AwaitsFramesThatAreStillBeingPacked) {
    for (const bool sharesHostMemory : {false, true}) {
        for (const FrameFormat format : {FRAME_GREY, FRAME_NV12}) {
            Target target(native().device, native().families, {}, false);
            target.traits.sharesHostMemory &= sharesHostMemory;
            const DetectorSettings settings = settingsFor({17, 13}, FIT_STRETCH, format);
            Preprocessor preprocessor(settings, target);
            ASSERT_EQ(preprocessor.fallbackReason(), "");
            for (const int widthStep : {0, 2}) {
                SCOPED_TRACE(cv::format("shared %d, format %d, step %d", sharesHostMemory, format, widthStep));
                EXPECT_LE(errorWithLateFrames(preprocessor, settings, widthStep, inputOnDevice), 1);
                EXPECT_EQ(errorWithLateFrames(preprocessor, settings, widthStep, inputOnHost), 0);
            }
        }
    }
}

TEST(FrameTrays, LayFramesInARowAndReuseOnlyWhatWasReleased) {
    FrameTrays trays(nullptr, 2);
    Mat first = trays.take(256);
    const uchar* start = first.data;
    Mat second = trays.take(256);
    EXPECT_EQ(second.data, start + 256);
    first.release();
    const Mat third = trays.take(256);
    EXPECT_NE(third.u, second.u);
    second.release();
    const Mat fourth = trays.take(256);
    EXPECT_EQ(trays.take(256).data, start);
    EXPECT_EQ(trays.take(5000).total(), 5000);
}

TEST(FrameTrays, GiveMemoryAgainAfterThereWasNone) {
    struct Failing : MatAllocator {
        UMatData* allocate(int /*dims*/, const int* /*sizes*/, int /*type*/, void* /*data*/, size_t* /*steps*/,
                           AccessFlag /*access*/, UMatUsageFlags /*usage*/) const override {
            throw std::bad_alloc();
        }
        bool allocate(UMatData* /*record*/, AccessFlag /*access*/, UMatUsageFlags /*usage*/) const override {
            return false;
        }
        void deallocate(UMatData* /*record*/) const override {}
    } allocator;
    MatAllocator* usual = Mat::getDefaultAllocator();
    FrameTrays trays;
    Mat::setDefaultAllocator(&allocator);
    EXPECT_THROW(trays.take(256), std::bad_alloc);
    Mat::setDefaultAllocator(usual);
    EXPECT_NE(trays.take(256).data, nullptr);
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
    EXPECT_LE(errorOfStretching({13, 3}, {9, 5}), 1);
    EXPECT_LE(errorOfPreprocessing({12, 30}, settingsFor({9, 5}, FIT_CENTER, FRAME_I420), {3, 0, 2, 5}), 1);
}

} // namespace
} // namespace cv::ocl4dnn_ext::test
