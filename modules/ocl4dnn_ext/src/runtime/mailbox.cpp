#include "mailbox.hpp"

#include "common/error.hpp"
#include "compiler/launch.hpp"
#include "device/pinned_memory.hpp"

#include <algorithm>
#include <cstring>

namespace cv::ocl4dnn_ext {
namespace {

constexpr size_t quadBytes = 16;
// With more, copying them out of the mailbox costs what a read does.
constexpr size_t mostBytes = 32 << 10;
// A Net that is run once or twice is not worth a program.
constexpr int sendsBeforeOpening = 8;

} // namespace

struct Mailbox::Parts {
    void make(Target& target) {
        try {
            box = newMappedBuffer(target.device, quadBytes + mostBytes);
            if (!box.memory)
                return;
            std::memset(box.memory.get(), 0, quadBytes);
            kernel = target.device.makeKernel({"deliver", {{"GROUP_SIZE", 256}}}, target.programs, 1, {});
        } catch (const std::exception& error) {
            logWarningOnce("small results are read, since no kernel can deliver them: " + std::string(error.what()));
        }
    }

    HostBuffer box;
    Kernel kernel;           // has no handle if the mailbox could not be opened
    std::uint32_t stamp = 0; // of the last delivery
};

void Mailbox::open() {
    startOpening();
    if (opening_.valid())
        opening_.wait();
}

void Mailbox::startOpening() {
    // A bundle promises that nothing is compiled.
    if (opening_.valid() || target_.bundle)
        return;
    parts_ = std::make_shared<Parts>();
    const auto make = [&target = target_, wanted = std::weak_ptr(parts_)] {
        if (const std::shared_ptr<Parts> parts = wanted.lock())
            parts->make(target);
    };
    opening_ = std::async(std::launch::async | std::launch::deferred, make);
    target_.errands.add(opening_);
    awaitBeforeExit(opening_);
}

bool Mailbox::send(const Buffer& arena, size_t bytes) {
    if (bytes > mostBytes || roundUp(bytes, quadBytes) > arena.bytes)
        return false;
    sends_ = std::min(sends_ + 1, sendsBeforeOpening);
    if (sends_ == sendsBeforeOpening)
        startOpening();
    if (!parts_ || !Errands::hasEnded(opening_) || !parts_->kernel.handle)
        return false;
    const auto quads = static_cast<int>(divideRoundingUp(bytes, quadBytes));
    setArguments(parts_->kernel, {Arena(), parts_->box.buffer, byValue(quads), byValue(++parts_->stamp)});
    setArena(parts_->kernel, arena);
    queue_.launch(parts_->kernel);
    return true;
}

bool Mailbox::receive(unsigned char* destination, size_t bytes) {
    const unsigned char* box = parts_->box.memory.get();
    if (std::memcmp(box, &parts_->stamp, sizeof parts_->stamp) != 0) {
        parts_.reset();
        return false;
    }
    std::memcpy(destination, box + quadBytes, bytes);
    return true;
}

} // namespace cv::ocl4dnn_ext
