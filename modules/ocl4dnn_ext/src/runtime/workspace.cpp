#include "workspace.hpp"

namespace cv::ocl4dnn_ext {

void Workspace::arrange(const ArenaLayout& layout) {
    occupant = nullptr;
    if (exchange_ && exchange_->arena().bytes >= layout.bytes && exchange_->rearrange(layout)) {
        queue_.fill(exchange_->arena(), 0, sizeof(std::uint32_t), 0); // the status word
        return;
    }
    dropArena();
    std::unique_ptr<Exchange> fresh = makeExchange(target_, queue_, mailbox_, layout);
    // This clears the status word, and makes a driver that allocates lazily fail here.
    queue_.fill(fresh->arena(), 0, layout.resultBytes, 0);
    queue_.finish();
    exchange_ = std::move(fresh);
    ++generation_;
}

void Workspace::shrinkTo(size_t bytes) {
    if (exchange_ && exchange_->arena().bytes > bytes)
        dropArena();
}

void Workspace::dropArena() {
    queue_.drain();
    occupant = nullptr;
    exchange_.reset();
    mirror_.reset();
}

HostArena& Workspace::mirror() {
    return mirror_ ? *mirror_ : mirror_.emplace(exchange_->arena().bytes);
}

void Workspace::releaseResults() {
    // The next frame then moves in again, and gets another arena if this one is still held.
    if (exchange_ && !exchange_->releaseResults())
        occupant = nullptr;
}

} // namespace cv::ocl4dnn_ext
