#include "frame.hpp"

#include "common/error.hpp"
#include "compiler/limits.hpp"
#include "graph/shape.hpp"

#include <opencv2/imgproc.hpp>

#include <cstring>
#include <thread>

namespace cv::ocl4dnn_ext {
namespace {

// The kernel's arithmetic and its offsets into a batch are 32 bits wide.
constexpr int longestSide = 32767;
constexpr size_t largestFrameBytes = 255 << 20;
constexpr size_t alignment = 256;

bool holdsYuv(int channels, const DetectorSettings& settings) {
    return channels == 1 && settings.frameFormat != FRAME_GREY;
}

} // namespace

void requireUsableFrame(InputArray frame, const DetectorSettings& settings, size_t mostBytes) {
    if (frame.empty())
        fail("the frame is empty. Check that it was read");
    if (frame.dims() != 2 || frame.depth() != CV_8U || frame.channels() == 2 || frame.channels() > 4)
        fail("a frame must be an 8-bit grey, BGR, BGRA, NV12 or I420 image, but this is " + typeToString(frame.type()) +
             " with " + std::to_string(frame.dims()) + " axes");
    if (settings.channels == 1 && frame.channels() != 1)
        fail("this network takes grey frames. Convert the frame with cv::cvtColor");
    const Size size = frame.size();
    if (holdsYuv(frame.channels(), settings) && (size.width % 2 != 0 || size.height % 3 != 0))
        fail(format("an NV12 or I420 frame has an even width, and 3/2 of an even height as its rows, but this has %d "
                    "columns and %d rows",
                    size.width, size.height));
    const size_t bytes = frame.total() * frame.channels();
    if (std::max(size.width, size.height) > longestSide || bytes > largestFrameBytes)
        fail("the frame passes 32767 pixels on a side, or 255 MB. Use a smaller one");
    if (roundUp(bytes, alignment) > mostBytes)
        fail("the frame passes the device's limit of " + megabytes(mostBytes) + ". Use a smaller one");
}

Frame::Frame(Size size, int channels, const DetectorSettings& settings) {
    const bool isYuv = holdsYuv(channels, settings);
    const Size picture(size.width, isYuv ? size.height / 3 * 2 : size.height);
    const Size input = settings.size;
    Rect place({}, input);
    const double gain = std::min(1.0 * input.width / picture.width, 1.0 * input.height / picture.height);
    if (settings.fit == FIT_CENTER) {
        // As Ultralytics does.
        const Size fitted(std::max(cvRound(picture.width * gain), 1), std::max(cvRound(picture.height * gain), 1));
        place = {Point((input - fitted) / 2), fitted};
    }
    shrinkage_ = {1.0 * picture.width / place.width, 1.0 * picture.height / place.height};
    if (settings.fit == FIT_TOP_LEFT) {
        // As YOLOX does.
        place = {0, 0, std::max(cvFloor(picture.width * gain), 1), std::max(cvFloor(picture.height * gain), 1)};
        shrinkage_ = {1 / gain, 1 / gain};
    }
    layout_ = {0, picture.width, picture.height, channels, place.x, place.y, place.width, place.height};

    // A grey network takes the luma alone.
    planes_ = isYuv && settings.channels == 3 ? settings.frameFormat : FRAME_GREY;
    setPlanes(0);
    const size_t wholeBytes = bytes_;
    // Copying takes the host longer than the network takes a GPU, and a large frame has many rows that nothing reads.
    // At an odd ratio every line falls right on one row.
    setPlanes(picture.height % (2 * place.height) == place.height ? 1 : 2);
    if (bytes_ >= wholeBytes)
        setPlanes(0);
}

void Frame::setPlanes(int rowsPerLine) {
    const size_t rows = rowsPerLine > 0 ? rowsPerLine * layout_.fittedHeight : layout_.height;
    const size_t lumaBytes = rows * layout_.width * layout_.channels;
    layout_.rowsPerLine = rowsPerLine;
    bytes_ = lumaBytes;
    if (planes_ == FRAME_GREY)
        return;
    const size_t chromaBytes = rowsPerLine > 0 ? lumaBytes : lumaBytes / 2;
    layout_.chromaStep = planes_ == FRAME_NV12 ? 2 : 1;
    layout_.uOffset = static_cast<int>(lumaBytes);
    layout_.vOffset = static_cast<int>(lumaBytes + (planes_ == FRAME_NV12 ? 1 : chromaBytes / 2));
    bytes_ += chromaBytes;
}

size_t Frame::deviceBytes() const {
    return roundUp(bytes_, alignment);
}

// Visits one row of each plane: where it is in the whole frame, its offset among the packed bytes, and its length.
template <typename Visitor>
void Frame::visitPackedRow(const Mat& whole, int packed, const Visitor& visit) const {
    const auto rowOf = [&](int row) { return whole.data + row * whole.step[0]; };
    const int height = layout_.height;
    const size_t length = static_cast<size_t>(layout_.width) * layout_.channels;
    if (layout_.rowsPerLine == 0)
        return visit(rowOf(packed), packed * length, length);
    // As blendAt() in the kernel.
    const std::int64_t line = packed / layout_.rowsPerLine;
    const auto next = static_cast<int>(((2 * line + 1) * height + layout_.fittedHeight) / (2 * layout_.fittedHeight));
    const int row = std::clamp(next - 1 + packed % layout_.rowsPerLine, 0, height - 1);
    visit(rowOf(row), packed * length, length);
    if (planes_ == FRAME_NV12)
        visit(rowOf(height + row / 2), layout_.uOffset + packed * length, length);
    // In I420, each of the Mat's rows holds two of a chroma plane's.
    for (int plane = 0; plane < 2 && planes_ == FRAME_I420; ++plane) {
        const int chromaRow = plane * height / 2 + row / 2;
        visit(rowOf(height + chromaRow / 2) + chromaRow % 2 * length / 2,
              (plane == 0 ? layout_.uOffset : layout_.vOffset) + packed * length / 2, length / 2);
    }
}

void Frame::pack(const Mat& source, uchar* memory, Crew& crew, bool isUrgent) {
    pixels_ = memory;
    const size_t rowBytes = static_cast<size_t>(layout_.width) * layout_.channels;
    const int rows =
        layout_.rowsPerLine > 0 ? layout_.rowsPerLine * layout_.fittedHeight : static_cast<int>(bytes_ / rowBytes);
    const auto copy = [&](const uchar* row, size_t offset, size_t length) {
        copyBytes(memory + offset, row, length, Reading::ByDevice);
    };
    constexpr int pieceRows = 16;
    const auto copyPiece = [&](size_t piece) {
        const int first = static_cast<int>(piece) * pieceRows;
        for (int row = first; row < std::min(first + pieceRows, rows); ++row)
            visitPackedRow(source, row, copy);
    };
    const size_t pieces = divideRoundingUp(rows, pieceRows);
    const auto announce = [&](size_t done) {
        if (packedBytes_)
            *packedBytes_ = done == pieces ? bytes_ : done * pieceRows * rowBytes;
    };
    try {
        crew.share(pieces, isUrgent ? bytes_ : 0, copyPiece, announce);
    } catch (...) {
        announce(pieces);
        throw;
    }
}

void Frame::expectAt(const uchar* memory) {
    pixels_ = memory;
    packedBytes_ = std::make_shared<std::atomic<size_t>>(0);
}

// The copy is under way, and takes little longer than a sleeper does to wake.
void Frame::await(size_t bytes) const {
    while (packedBytes_ && *packedBytes_ < bytes)
        std::this_thread::yield();
}

void Frame::leaveOnHost(const uchar* whole) {
    setPlanes(0);
    pixels_ = whole;
}

void Frame::leaveOnDevice(BufferPart whole) {
    setPlanes(0);
    whole.bytes = bytes_;
    onDevice_ = std::move(whole);
}

Frame Frame::fetched(const Device& device, Bytes& memory) const {
    Frame copy = *this;
    if (!onDevice_)
        return copy;
    memory.resize(bytes_);
    copy.pixels_ = memory.data();
    try {
        Queue queue(device);
        queue.read(onDevice_->buffer, onDevice_->offset, bytes_, memory.data());
        queue.finish();
    } catch (const DeviceError& error) {
        fail("the frame is a UMat on " + device.identity().name + ", which failed: " + error.what());
    }
    return copy;
}

// The rows that were left out are black.
Mat Frame::unpacked() const {
    await();
    const Size size(layout_.width, planes_ != FRAME_GREY ? layout_.height / 2 * 3 : layout_.height);
    if (layout_.rowsPerLine == 0)
        return {size, CV_8UC(layout_.channels), const_cast<uchar*>(pixels_)};
    Mat whole = Mat::zeros(size, CV_8UC(layout_.channels));
    const auto copy = [&](uchar* row, size_t offset, size_t length) { std::memcpy(row, pixels_ + offset, length); };
    for (int packed = 0; packed < layout_.rowsPerLine * layout_.fittedHeight; ++packed)
        visitPackedRow(whole, packed, copy);
    return whole;
}

Mat Frame::fitted(const DetectorSettings& settings) const {
    const Mat whole = unpacked();
    Mat picture;
    if (planes_ != FRAME_GREY)
        cvtColor(whole, picture, planes_ == FRAME_NV12 ? COLOR_YUV2BGR_NV12 : COLOR_YUV2BGR_I420);
    else if (layout_.channels != settings.channels)
        cvtColor(whole, picture, layout_.channels == 1 ? COLOR_GRAY2BGR : COLOR_BGRA2BGR);
    else
        picture = whole;
    const Rect place(layout_.left, layout_.top, layout_.fittedWidth, layout_.fittedHeight);
    Mat input(settings.size, picture.type(), Scalar::all(settings.padding));
    resize(picture, input(place), place.size());
    return input;
}

Rect2f Frame::boxInFrame(const Rect2f& box) const {
    return Rect2d((double{box.x} - layout_.left) * shrinkage_.x, (double{box.y} - layout_.top) * shrinkage_.y,
                  box.width * shrinkage_.x, box.height * shrinkage_.y);
}

} // namespace cv::ocl4dnn_ext
