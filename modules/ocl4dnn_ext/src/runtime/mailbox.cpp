#include "mailbox.hpp"

#include "common/error.hpp"
#include "compiler/launch.hpp"
#include "device/pinned_memory.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

constexpr size_t quadBytes = 16;
// With more, copying them out of the mailbox costs what a read does.
constexpr size_t mostBytes = 32 << 10;
// A Net that is run once or twice is not worth a program.
constexpr int sendsBeforeOpening = 8;

bool fits(const Buffer& arena, size_t bytes) {
    return bytes <= mostBytes && roundUp(bytes, quadBytes) <= arena.bytes;
}

ProgramSource program() {
    return {"deliver", {{"GROUP_SIZE", 256}}};
}

void warnOf(const std::exception& error) {
    logWarningOnce("small results are read, since no kernel can deliver them: " + std::string(error.what()));
}

} // namespace

struct Mailbox::Parts {
    std::vector<KernelArgument> argumentsFor(size_t bytes) const {
        return {Arena(), box.buffer, byValue(static_cast<int>(divideRoundingUp(bytes, quadBytes)))};
    }

    HostBuffer box; // a stamp, and the results from the next quad on
    Kernel kernel;  // has no handle if it could not be built
};

void Mailbox::open() {
    if (std::exchange(sends_, sendsBeforeOpening) < sendsBeforeOpening)
        startOpening();
    if (opening_.valid())
        opening_.wait();
}

void Mailbox::startOpening() {
    // A bundle promises that nothing is compiled.
    if (target_.bundle)
        return;
    try {
        if (HostBuffer box = newMappedBuffer(target_.device, quadBytes + mostBytes); box.memory)
            parts_ = std::make_shared<Parts>(Parts{std::move(box)});
    } catch (const std::exception& error) {
        warnOf(error);
    }
    if (!parts_)
        return;
    clear();
    const auto build = [&target = target_, wanted = std::weak_ptr(parts_)] {
        try {
            if (const std::shared_ptr<Parts> parts = wanted.lock())
                parts->kernel = target.device.makeKernel(program(), target.programs, 1, {});
        } catch (const std::exception& error) {
            warnOf(error);
        }
    };
    opening_ = std::async(std::launch::async | std::launch::deferred, build);
    target_.errands.add(opening_);
    awaitBeforeExit(opening_);
}

void Mailbox::clear() {
    expectedBytes_ = 0;
    if (parts_)
        *parts_->box.memory = 0;
}

std::optional<Link> Mailbox::linkFor(const Buffer& arena, size_t bytes) const {
    if (!parts_ || !fits(arena, bytes) || (Errands::hasEnded(opening_) && !parts_->kernel.handle))
        return std::nullopt;
    return Link(Launch{program(), 1, {Arena(), DeviceData(), Bytes()}}.chainable(), parts_->argumentsFor(bytes));
}

bool Mailbox::send(const Buffer& arena, size_t bytes) {
    if (!fits(arena, bytes))
        return false;
    if (std::exchange(sends_, std::min(sends_ + 1, sendsBeforeOpening)) == sendsBeforeOpening - 1)
        startOpening();
    if (parts_ && bytes <= expectedBytes_)
        return true;
    if (!parts_ || !Errands::hasEnded(opening_) || !parts_->kernel.handle)
        return false;
    setArguments(parts_->kernel, parts_->argumentsFor(bytes));
    setArena(parts_->kernel, arena);
    queue_.launch(parts_->kernel);
    return true;
}

bool Mailbox::holds(const Bytes& results) const {
    return parts_ && std::equal(results.begin(), results.end(), parts_->box.memory.get() + quadBytes);
}

bool Mailbox::receive(unsigned char* destination, size_t bytes) {
    const unsigned char* box = parts_->box.memory.get();
    if (*box == 0) {
        parts_.reset();
        return false;
    }
    std::memcpy(destination, box + quadBytes, bytes);
    return true;
}

} // namespace cv::ocl4dnn_ext
