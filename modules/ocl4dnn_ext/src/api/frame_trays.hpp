// Memory for the copies of a Detector's frames. Those that come in a row lie in a row, on one tray, so that a batch
// needs one upload: a slow host takes longer over its commands than the device does.
#pragma once

#include <opencv2/core.hpp>

#include <vector>

namespace cv::ocl4dnn_ext {

// One lock must cover take() and the release of what it gave.
class FrameTrays {
public:
    FrameTrays() = default;
    // With no allocator, they lie in ordinary memory.
    FrameTrays(MatAllocator* allocator, int framesOnATray) : allocator_(allocator), framesOnATray_(framesOnATray) {}

    // The room is used again once all on its tray have been released.
    Mat take(size_t bytes);

private:
    void changeTray(size_t bytes);

    MatAllocator* allocator_ = nullptr;
    size_t framesOnATray_ = 1;
    std::vector<Mat> trays_; // the last is being filled
    size_t usedBytes_ = 0;
};

} // namespace cv::ocl4dnn_ext
