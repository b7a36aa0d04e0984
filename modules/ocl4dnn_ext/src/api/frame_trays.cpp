#include "frame_trays.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

bool isVacant(const Mat& tray) {
    return tray.empty() || tray.u->refcount == 1;
}

} // namespace

Mat FrameTrays::take(size_t bytes) {
    // The last byte stays free, so that no upload joins two trays that happen to be neighbours.
    if (trays_.empty() || isVacant(trays_.back()) || usedBytes_ + bytes >= trays_.back().total())
        changeTray(bytes);
    const auto first = static_cast<int>(usedBytes_);
    usedBytes_ += bytes;
    return trays_.back().colRange(first, static_cast<int>(usedBytes_));
}

void FrameTrays::changeTray(size_t bytes) {
    // Beside an upload of this size, one more command is nothing.
    constexpr size_t mostSharedBytes = 8 << 20;
    if (const auto vacant = std::find_if(trays_.rbegin(), trays_.rend(), isVacant); vacant != trays_.rend())
        std::swap(*vacant, trays_.back());
    else
        trays_.emplace_back();
    usedBytes_ = 0;
    const size_t wanted = std::max(bytes, std::min(framesOnATray_ * bytes, mostSharedBytes)) + 1;
    Mat& tray = trays_.back();
    tray.allocator = allocator_;
    // A failed create() leaves its size behind, with no memory.
    if (tray.empty() || tray.total() < wanted)
        tray.create(1, static_cast<int>(wanted), CV_8U);
}

} // namespace cv::ocl4dnn_ext
