#include "mailbox.hpp"

#include "common/error.hpp"
#include "compiler/launch.hpp"
#include "device/pinned_memory.hpp"
#include "device/stopwatch.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

// With more, copying them out of the mailbox costs what a read does.
constexpr size_t mostBytes = 32 << 10;
// A Net that is run once or twice is not worth a program.
constexpr int sendsBeforeOpening = 8;

// What each word holds until it is delivered: a signalling NaN, which no arithmetic gives. A result that has this
// value all the same only makes the watch run out.
constexpr std::uint32_t blank = 0x7fa5c3e1;
constexpr std::uint32_t stamp = 1; // as deliver.cl writes it
// A longer frame gains nothing that shows.
constexpr double longestWatchMicroseconds = 1000;

bool fits(const Buffer& arena, size_t bytes) {
    return bytes <= mostBytes && roundUp(bytes, quadBytes) <= arena.bytes;
}

// With the stamp.
size_t wordsFor(size_t bytes) {
    return (quadBytes + roundUp(bytes, quadBytes)) / sizeof blank;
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

    std::uint32_t* words() const { return reinterpret_cast<std::uint32_t*>(box.memory.get()); }

    HostBuffer box; // a stamp, and the results from the next quad on
    Kernel kernel;  // has no handle if it could not be built
};

void Mailbox::open() {
    startOpening();
    if (opening_.valid())
        opening_.wait();
}

void Mailbox::startOpening() {
    // A bundle promises that nothing is compiled.
    if (std::exchange(hasTriedOpening_, true) || target_.bundle)
        return;
    try {
        if (HostBuffer box = newMappedBuffer(target_.device, quadBytes + mostBytes); box.memory)
            parts_ = std::make_shared<Parts>(Parts{std::move(box)});
    } catch (const std::exception& error) {
        warnOf(error);
    }
    if (!parts_)
        return;
    std::fill_n(parts_->words(), (quadBytes + mostBytes) / sizeof blank, blank);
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
        std::fill_n(parts_->words(), wordsFor(usedBytes_), blank);
}

void Mailbox::expect(size_t bytes) {
    expectedBytes_ = bytes;
    if (bytes > 0)
        noteDelivery(bytes);
}

void Mailbox::noteDelivery(size_t bytes) {
    ++unreceived_;
    lastBytes_ = bytes;
    usedBytes_ = std::max(usedBytes_, bytes);
}

std::optional<Link> Mailbox::linkFor(const Buffer& arena, size_t bytes) const {
    if (!parts_ || !fits(arena, bytes) || (Errands::hasEnded(opening_) && !parts_->kernel.handle))
        return std::nullopt;
    return Link(Launch{program(), 1, {Arena(), DeviceData(), Bytes()}}.chainable(), parts_->argumentsFor(bytes));
}

bool Mailbox::send(const Buffer& arena, size_t bytes) {
    if (!fits(arena, bytes))
        return false;
    if (!hasTriedOpening_ && ++sends_ == sendsBeforeOpening)
        startOpening();
    if (parts_ && bytes <= expectedBytes_)
        return true;
    if (!parts_ || !Errands::hasEnded(opening_) || !parts_->kernel.handle)
        return false;
    setArguments(parts_->kernel, parts_->argumentsFor(bytes));
    setArena(parts_->kernel, arena);
    queue_.launch(parts_->kernel);
    noteDelivery(bytes);
    return true;
}

bool Mailbox::holds(const Bytes& results) const {
    return parts_ && std::equal(results.begin(), results.end(), parts_->box.memory.get() + quadBytes);
}

// Nothing orders the device's writes, so each word must be seen. None can then arrive after the next clear().
bool Mailbox::seesDelivery() const {
    // An earlier delivery could be taken for this one.
    if (unreceived_ != 1)
        return false;
    const volatile std::uint32_t* words = parts_->words();
    const double deadline = hostMicroseconds() + longestWatchMicroseconds;
    for (size_t word = 0; word < wordsFor(lastBytes_); ++word)
        while (words[word] == blank)
            if (hostMicroseconds() > deadline)
                return false;
    std::atomic_thread_fence(std::memory_order_acquire);
    return true;
}

bool Mailbox::receive(unsigned char* destination, size_t bytes) {
    unreceived_ = 0;
    if (*parts_->words() != stamp) {
        parts_.reset();
        return false;
    }
    std::memcpy(destination, parts_->box.memory.get() + quadBytes, bytes);
    return true;
}

} // namespace cv::ocl4dnn_ext
