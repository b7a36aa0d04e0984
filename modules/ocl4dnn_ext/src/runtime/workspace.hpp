// The memory and the queue in which all of one Net's plans run, one at a time. So a plan for one more input size costs
// its launches, but no arena.
#pragma once

#include "exchange.hpp"
#include "graph/host_arena.hpp"

namespace cv::ocl4dnn_ext {

class Workspace {
public:
    explicit Workspace(Target& target) : target_(target), queue_(target.device) {}
    Workspace(const Workspace&) = delete;
    Workspace& operator=(const Workspace&) = delete;
    ~Workspace() { queue_.drain(); }

    // Whose constants and last frame the arena holds.
    const Plan* occupant = nullptr;

    // Readies an arena of at least that size, and leaves it with the device. It has no occupant then.
    void arrange(const ArenaLayout& layout);
    // Gives up an arena that is larger than any plan still needs.
    void shrinkTo(size_t bytes);

    Queue& queue() { return queue_; }
    Mailbox& mailbox() { return mailbox_; }
    Exchange& exchange() { return *exchange_; }
    // Differs for each arena that there has been.
    int generation() const { return generation_; }
    // A copy of the arena for steps on the CPU.
    HostArena& mirror();

    void releaseResults();

private:
    void dropArena();

    Target& target_;
    Queue queue_;
    Mailbox mailbox_{target_, queue_};
    std::unique_ptr<Exchange> exchange_;
    std::optional<HostArena> mirror_;
    int generation_ = 0;
};

} // namespace cv::ocl4dnn_ext
