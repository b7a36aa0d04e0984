#include "preprocessor.hpp"

#include "compiler/launch.hpp"
#include "device/host_buffer.hpp"
#include "device/second_chance.hpp"

#include <numeric>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

constexpr int halfAlignment = 256;

// Several equal frames go up in two halves, so that the first travels while their callers still copy the second.
// Returns its bytes, or zero for other frames.
size_t firstHalfOf(const std::vector<Frame>& frames) {
    const auto isLikeTheFirst = [&](const Frame& frame) {
        return !frame.onDevice() && frame.bytes() == frames[0].bytes();
    };
    if (frames.size() == 1 || !std::all_of(frames.begin(), frames.end(), isLikeTheFirst))
        return 0;
    return frames[0].bytes() / 2 / halfAlignment * halfAlignment;
}

} // namespace

ProgramSource preprocessingProgram(Size size, const DeviceTraits& traits) {
    const int groupSize = plainGroupSize(traits);
    return {"preprocess", {{"GROUP_SIZE", groupSize}, {"GROUPS_PER_FRAME", divideRoundingUp(size.area(), groupSize)}}};
}

Preprocessor::Preprocessor(DetectorSettings settings, Target& target)
    : settings_(std::move(settings)), target_(target) {
    try {
        fallbackReason_ = withSecondChance([&] { return findFault(); });
    } catch (const DeviceError& error) {
        fallbackReason_ = error.what();
    }
    if (!fallbackReason_.empty())
        fallbackReason_ = "frames are resized on the CPU, because kernel 'preprocess' is barred: " + fallbackReason_;
}

// One frame shrinks so much that it loses rows, and two grow. Equal frames are uploaded in another way. The even sizes
// suit every format.
std::string Preprocessor::findFault() {
    const Size size = settings_.size;
    const std::string fault =
        findFaultWith({Mat(std::min(size.height * 3 / 2 + 1, 10000) * 3, size.width / 4 * 2 + 2, CV_8U),
                       Mat(size.height / 6 * 3 + 3, size.width / 8 * 2 + 2, CV_8U),
                       Mat(size.height / 9 * 3 + 3, size.width / 4 * 2 + 2, CV_8UC(settings_.channels))});
    return fault.empty() ? findFaultWith(std::vector(2, Mat(6, 2 * halfAlignment + 2, CV_8U))) : fault;
}

// Fills the pictures with noise.
std::string Preprocessor::findFaultWith(const std::vector<Mat>& pictures) {
    std::vector<Frame> frames;
    size_t bytes = 0;
    for (const Mat& picture : pictures)
        bytes += frames.emplace_back(picture.size(), picture.channels(), settings_).deviceBytes();
    Bytes memory(bytes);
    RNG random;
    Crew crew;
    for (size_t image = 0, start = 0; image < frames.size(); start += frames[image++].deviceBytes()) {
        random.fill(pictures[image], RNG::UNIFORM, 0, 256);
        frames[image].pack(pictures[image], &memory[start], crew);
    }
    const int batch = static_cast<int>(frames.size());
    std::vector<float> expected(batch * imageFloats());
    std::vector<float> actual(expected.size());
    prepareOnHost(frames, batch, expected.data());

    Queue queue(target_.device);
    const Buffer output = target_.device.allocate(actual.size() * sizeof(float));
    queue.fill(output, 0, output.bytes, ~0U);
    // New memory may still hold an earlier check's frames, which would hide a lost upload.
    pixels_ = target_.device.allocate(bytes);
    queue.fill(pixels_, 0, bytes, ~0U);
    enqueue(frames, batch, queue, output, 0);
    queue.read(output, 0, output.bytes, actual.data());
    queue.finish();
    kernels_.clear();
    pixels_ = {};
    for (size_t index = 0; index < actual.size(); ++index)
        if (!(std::abs(actual[index] - expected[index]) <= 1.01 * std::abs(settings_.scale)))
            return "it gave " + std::to_string(actual[index]) + " for " + std::to_string(expected[index]);
    return "";
}

void Preprocessor::enqueue(const std::vector<Frame>& frames, int batch, Queue& queue, const Buffer& arena,
                           size_t offset) {
    const auto frameOf = [&](size_t image) -> const Frame& { return frames[std::min(image, frames.size() - 1)]; };
    std::vector<FrameLayout> layouts(batch);
    for (size_t image = 0; image < layouts.size(); ++image)
        layouts[image] = frameOf(image).layout();

    // Frames that the device can read where they lie are in a buffer each, so each takes a launch.
    const auto isInReach = [&](const Frame& frame) { return frame.onDevice() || target_.traits.sharesHostMemory; };
    if (std::all_of(frames.begin(), frames.end(), isInReach)) {
        for (size_t image = 0; image < layouts.size(); ++image) {
            const Frame& frame = frameOf(image);
            frame.await();
            const BufferPart part = frame.onDevice()
                                        ? *frame.onDevice()
                                        : BufferPart{viewOfHostMemory(target_.device, frame.pixels(), frame.bytes())};
            layouts[image].offset = static_cast<int>(part.offset);
            launch({layouts[image]}, part.buffer, queue, arena, offset + image * imageFloats() * sizeof(float));
        }
        return;
    }

    const std::vector<size_t> starts = gather(frames, queue);
    for (size_t image = 0; image < layouts.size(); ++image)
        layouts[image].offset = static_cast<int>(starts[std::min(image, frames.size() - 1)]);
    launch(layouts, pixels_, queue, arena, offset);
}

// Brings the frames into pixels_, and says where each starts. Neighbours on the host share an upload.
std::vector<size_t> Preprocessor::gather(const std::vector<Frame>& frames, Queue& queue) {
    std::vector<size_t> order(frames.size());
    std::iota(order.begin(), order.end(), 0);
    std::sort(order.begin(), order.end(),
              [&](size_t a, size_t b) { return std::less<>()(frames[a].pixels(), frames[b].pixels()); });
    std::vector<size_t> starts(frames.size());
    size_t bytes = 0;
    for (const size_t image : order)
        starts[image] = std::exchange(bytes, bytes + frames[image].deviceBytes());
    if (pixels_.bytes < bytes)
        pixels_ = target_.device.allocate(bytes);

    const auto areApart = [&](size_t a, size_t b) {
        return frames[a].onDevice() || frames[a].pixels() + frames[a].deviceBytes() != frames[b].pixels();
    };
    std::vector<std::vector<size_t>> runs;
    for (size_t place = 0; place < order.size(); ++place) {
        if (place == 0 || areApart(order[place - 1], order[place]))
            runs.emplace_back();
        runs.back().push_back(order[place]);
    }
    if (const size_t half = firstHalfOf(frames); half > 0) {
        for (const auto& [first, end] : {std::pair(size_t{0}, half), std::pair(half, frames[0].bytes())}) {
            for (const std::vector<size_t>& run : runs) {
                for (const size_t image : run)
                    frames[image].await(end);
                const Frame& frame = frames[run.front()];
                queue.writeColumns(pixels_, starts[run.front()], run.size(), frame.deviceBytes(), first, end,
                                   frame.pixels());
                queue.startWrites();
            }
        }
        return starts;
    }
    for (const std::vector<size_t>& run : runs) {
        for (const size_t image : run)
            frames[image].await();
        const size_t start = starts[run.front()];
        if (const Frame& frame = frames[run.front()]; frame.onDevice())
            queue.copy(*frame.onDevice(), pixels_, start);
        else
            queue.write(pixels_, start, starts[run.back()] + frames[run.back()].bytes() - start, frame.pixels());
    }
    return starts;
}

void Preprocessor::launch(const std::vector<FrameLayout>& layouts, const Buffer& pixels, Queue& queue,
                          const Buffer& arena, size_t offset) {
    PreprocessArguments arguments{{},
                                  static_cast<int>(offset / sizeof(float)),
                                  divisorOf(settings_.size.width),
                                  settings_.size.height,
                                  settings_.channels,
                                  settings_.swapRB,
                                  settings_.padding,
                                  static_cast<float>(settings_.scale)};
    std::copy_n(Vec4f(settings_.mean).val, 3, arguments.means);
    std::copy(layouts.begin(), layouts.end(), arguments.frames);

    const std::vector<KernelArgument> values{pixels, Arena(), byValue(arguments)};
    const int batch = static_cast<int>(layouts.size());
    Kernel& kernel = kernels_[batch];
    if (kernel.handle) {
        setArguments(kernel, values);
    } else {
        const ProgramSource program = preprocessingProgram(settings_.size, target_.traits);
        const size_t groups = static_cast<size_t>(batch) * program.defines["GROUPS_PER_FRAME"];
        kernel = target_.device.makeKernel(program, target_.programs, groups, values);
    }
    setArena(kernel, arena);
    queue.launch(kernel);
    // The pixels may be the program's, which is free to release them.
    forgetBuffers(kernel);
}

void Preprocessor::prepareOnHost(const std::vector<Frame>& frames, int batch, float* input) const {
    for (size_t image = 0; image < static_cast<size_t>(batch); ++image) {
        Bytes memory;
        const Mat frame = frames[std::min(image, frames.size() - 1)].fetched(target_.device, memory).fitted(settings_);
        const Mat blob = dnn::blobFromImage(frame, settings_.scale, settings_.size, settings_.mean,
                                            settings_.swapRB && settings_.channels == 3);
        std::copy_n(blob.ptr<float>(), imageFloats(), input + image * imageFloats());
    }
}

Feed Preprocessor::feedOf(const std::vector<Frame>& frames, int batch) {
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
