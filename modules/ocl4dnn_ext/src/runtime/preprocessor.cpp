#include "preprocessor.hpp"

#include "common/error.hpp"
#include "compiler/launch.hpp"
#include "compiler/limits.hpp"
#include "device/second_chance.hpp"

namespace cv::ocl4dnn_ext {
namespace {

#include "frames.h"

// The kernel's arithmetic and its offsets into a batch are 32 bits wide.
constexpr int longestSide = 32767;
constexpr size_t largestFrameBytes = 255 << 20;

size_t bytesIn(const Mat& frame) {
    return frame.total() * frame.elemSize();
}

Mat withChannels(const Mat& frame, int channels) {
    if (frame.channels() == channels)
        return frame;
    Mat converted(frame.size(), CV_8UC3);
    const int step = frame.channels() == 1 ? 0 : 1;
    mixChannels(frame, converted, std::vector<int>{0, 0, step, 1, 2 * step, 2});
    return converted;
}

} // namespace

size_t deviceBytesOf(const Mat& frame) {
    return roundUp<size_t>(bytesIn(frame), 256);
}

void requireUsableFrame(const Mat& frame, const DetectorSettings& settings, size_t mostBytes) {
    if (frame.empty())
        fail("the frame is empty. Check that it was read");
    if (frame.dims != 2 || frame.depth() != CV_8U || frame.channels() == 2 || frame.channels() > 4)
        fail("a frame must be an 8-bit grey, BGR or BGRA image, but this is " + typeToString(frame.type()) + " with " +
             std::to_string(frame.dims) + " axes");
    if (settings.channels == 1 && frame.channels() != 1)
        fail("this network takes grey frames. Convert the frame with cv::cvtColor");
    if (std::max(frame.rows, frame.cols) > longestSide || bytesIn(frame) > largestFrameBytes)
        fail("the frame passes 32767 pixels on a side, or 255 MB. Use a smaller one");
    if (deviceBytesOf(frame) > mostBytes)
        fail("the frame passes the device's limit of " + megabytes(mostBytes) + ". Use a smaller one");
}

ProgramSource preprocessingProgram(Size size, const DeviceTraits& traits) {
    const int groupSize = plainGroupSize(traits);
    return {"preprocess", {{"GROUP_SIZE", groupSize}, {"GROUPS_PER_FRAME", divideRoundingUp(size.area(), groupSize)}}};
}

Preprocessor::Preprocessor(const DetectorSettings& settings, Target& target) : settings_(settings), target_(target) {
    try {
        fallbackReason_ = withSecondChance([&] { return findFault(); });
    } catch (const DeviceError& error) {
        fallbackReason_ = error.what();
    }
    if (!fallbackReason_.empty())
        fallbackReason_ = "frames are resized on the CPU, because kernel 'preprocess' is barred: " + fallbackReason_;
}

// One frame shrinks and the other grows.
std::string Preprocessor::findFault() {
    const Size size = settings_.size;
    const std::vector<Mat> frames{Mat(size.height + 7, size.width + 13, CV_8UC(settings_.channels)),
                                  Mat(size.height / 3 + 1, size.width / 2 + 1, CV_8U)};
    RNG random;
    for (const Mat& frame : frames)
        random.fill(frame, RNG::UNIFORM, 0, 256);
    std::vector<float> expected(2 * imageFloats());
    std::vector<float> actual(expected.size());
    prepareOnHost(frames, 2, expected.data());

    Queue queue(target_.device);
    const Buffer output = target_.device.allocate(actual.size() * sizeof(float));
    queue.fill(output, 0, output.bytes, ~0U);
    enqueue(frames, 2, queue, output, 0);
    queue.read(output, 0, output.bytes, actual.data());
    queue.finish();
    kernels_.clear();
    for (size_t index = 0; index < actual.size(); ++index)
        if (!(std::abs(actual[index] - expected[index]) <= 1.01 * std::abs(settings_.scale)))
            return "it gave " + std::to_string(actual[index]) + " for " + std::to_string(expected[index]);
    return "";
}

void Preprocessor::enqueue(const std::vector<Mat>& frames, int batch, Queue& queue, const Buffer& arena,
                           size_t offset) {
    PreprocessArguments arguments{{},
                                  static_cast<int>(offset / sizeof(float)),
                                  divisorOf(settings_.size.width),
                                  settings_.size.height,
                                  settings_.channels,
                                  settings_.swapRB,
                                  static_cast<float>(settings_.scale)};
    std::copy_n(Vec4f(settings_.mean).val, 3, arguments.means);
    size_t bytes = 0;
    for (size_t image = 0; image < frames.size(); ++image) {
        const Mat& frame = frames[image];
        std::fill(arguments.frames + image, std::end(arguments.frames),
                  FrameLayout{static_cast<int>(bytes), frame.cols, frame.rows, frame.channels()});
        bytes += deviceBytesOf(frame);
    }
    if (pixels_.bytes < bytes)
        pixels_ = target_.device.allocate(bytes);

    const std::vector<KernelArgument> values{pixels_, Arena(), byValue(arguments)};
    Kernel& kernel = kernels_[batch];
    if (kernel.handle) {
        setArguments(kernel, values);
    } else {
        const ProgramSource program = preprocessingProgram(settings_.size, target_.traits);
        const size_t groups = static_cast<size_t>(batch) * program.defines["GROUPS_PER_FRAME"];
        kernel = target_.device.makeKernel(program, target_.programs, groups, values);
    }
    setArena(kernel, arena);
    for (size_t image = 0; image < frames.size(); ++image)
        queue.write(pixels_, arguments.frames[image].offset, bytesIn(frames[image]), frames[image].data);
    queue.launch(kernel);
}

void Preprocessor::prepareOnHost(const std::vector<Mat>& frames, int batch, float* input) const {
    for (size_t image = 0; image < static_cast<size_t>(batch); ++image) {
        const Mat frame = withChannels(frames[std::min(image, frames.size() - 1)], settings_.channels);
        const Mat blob = dnn::blobFromImage(frame, settings_.scale, settings_.size, settings_.mean,
                                            settings_.swapRB && settings_.channels == 3);
        std::copy_n(blob.ptr<float>(), imageFloats(), input + image * imageFloats());
    }
}

Feed Preprocessor::feedOf(const std::vector<Mat>& frames, int batch) {
    const auto toDevice = [this, &frames, batch](Queue& queue, const Buffer& arena, size_t offset) {
        if (fallbackReason_.empty()) {
            enqueue(frames, batch, queue, arena, offset);
            return;
        }
        hostInput_.resize(batch * imageFloats());
        prepareOnHost(frames, batch, hostInput_.data());
        queue.write(arena, offset, hostInput_.size() * sizeof(float), hostInput_.data());
    };
    return {nullptr, 0, toDevice, [this, &frames, batch](float* input) { prepareOnHost(frames, batch, input); }};
}

} // namespace cv::ocl4dnn_ext
