// A quicker way out for small results than a read: a kernel writes them to the host's memory. OpenCL does not promise
// that the host sees what is written to a buffer that stays mapped, so every delivery is stamped.
#pragma once

#include "compiler/chain_plan.hpp"
#include "compiler/target.hpp"
#include "device/queue.hpp"

namespace cv::ocl4dnn_ext {

class Mailbox {
public:
    Mailbox(Target& target, Queue& queue) : target_(target), queue_(queue) {}

    // It opens by itself after some sends. This opens it now, and waits for that.
    void open();
    // For before each frame's launches.
    void clear();
    // The delivery of the arena's first bytes as a chain's last stage, if there can be one. Whoever launches such a
    // chain calls expect().
    std::optional<Link> linkFor(const Buffer& arena, size_t bytes) const;
    void expect(size_t bytes);
    // Queues a launch that delivers the arena's first bytes, unless a chain does. False if they must be read instead.
    bool send(const Buffer& arena, size_t bytes);
    // Whether the last delivery brought just these.
    bool holds(const Bytes& results) const;
    // Watches for all of the delivery, which comes some microseconds before the queue finishes. If it returns false,
    // the queue must be waited for after all.
    bool seesDelivery() const;
    // After either wait. False if they have not come, and then nothing is sent again.
    bool receive(unsigned char* destination, size_t bytes);

private:
    struct Parts;

    void startOpening();
    void noteDelivery(size_t bytes);

    Target& target_;
    Queue& queue_;
    int sends_ = 0;
    bool hasTriedOpening_ = false;
    size_t expectedBytes_ = 0;
    std::int64_t unreceived_ = 0; // deliveries
    size_t lastBytes_ = 0;        // of the last of those
    size_t usedBytes_ = 0;        // by any so far
    std::shared_ptr<Parts> parts_;
    std::shared_future<void> opening_;
};

} // namespace cv::ocl4dnn_ext
