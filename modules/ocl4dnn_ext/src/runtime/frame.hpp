// An 8-bit frame on its way to the device, and where it will lie in the network's input.
#pragma once

#include "common/crew.hpp"
#include "device/queue.hpp"

#include <opencv2/ocl4dnn_ext.hpp>

#include <atomic>
#include <memory>
#include <optional>

namespace cv::ocl4dnn_ext {

#include "frames.h"

// Throws a cv::Exception that says what is wrong with the frame.
void requireUsableFrame(InputArray frame, const DetectorSettings& settings, size_t mostBytes);

class Frame {
public:
    // For a usable frame of that size and with that many channels.
    Frame(Size size, int channels, const DetectorSettings& settings);

    const FrameLayout& layout() const { return layout_; }
    size_t bytes() const { return bytes_; }
    // With the gap that keeps the next frame aligned.
    size_t deviceBytes() const;

    // Copies what the resizing reads to `memory`, which has room for bytes() and must outlive this. Only an
    // urgent copy wakes the crew.
    void pack(const Mat& source, uchar* memory, Crew& crew, bool isUrgent = false);
    const uchar* pixels() const { return pixels_; }

    // Lets copies of this be handed on before pack() has filled `memory`. Their readers must await the pixels.
    void expectAt(const uchar* memory);
    // Returns once that many of the first bytes are packed, or pack() has thrown.
    void await(size_t bytes) const;
    void await() const { await(bytes_); }

    // In place of pack(), for a whole, dense frame that stays as it is for as long as this is used.
    void leaveOnHost(const uchar* whole);
    void leaveOnDevice(BufferPart whole);
    const std::optional<BufferPart>& onDevice() const { return onDevice_; }
    // A copy whose pixels are on the host, in `memory` if they were not.
    Frame fetched(const Device& device, Bytes& memory) const;

    // The network's input ahead of its mean and scale, computed on the host.
    Mat fitted(const DetectorSettings& settings) const;
    // From the input's pixels to the frame's.
    Rect2f boxInFrame(const Rect2f& box) const;

private:
    void setPlanes(int rowsPerLine);
    template <typename Visitor>
    void visitPackedRow(const Mat& whole, int packed, const Visitor& visit) const;
    Mat unpacked() const;

    FrameLayout layout_{};
    FrameFormat planes_ = FRAME_GREY;
    size_t bytes_ = 0;
    Point2d shrinkage_;
    const uchar* pixels_ = nullptr;
    std::shared_ptr<std::atomic<size_t>> packedBytes_; // only after expectAt()
    std::optional<BufferPart> onDevice_;
};

} // namespace cv::ocl4dnn_ext
