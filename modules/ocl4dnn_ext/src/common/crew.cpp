#include "crew.hpp"

#include <opencv2/core.hpp>
#include <opencv2/core/hal/intrin.hpp>

#include <algorithm>
#include <cstring>

namespace cv::ocl4dnn_ext {

struct Crew::Job {
    const Work& work;
    std::vector<std::atomic<bool>> isDone;
    std::atomic<size_t> next = 0;
    std::atomic<int> helpers = 0;

    bool doAPiece() {
        const size_t piece = next++;
        if (piece >= isDone.size())
            return false;
        work(piece);
        // A full fence, since stores that pass the caches by are otherwise unordered.
        isDone[piece].exchange(true);
        return true;
    }
};

Crew::~Crew() {
    std::unique_lock lock(mutex_);
    isClosing_ = true;
    lock.unlock();
    wake_.notify_all();
    for (std::thread& thread : threads_)
        thread.join();
}

void Crew::forEach(size_t pieces, size_t fewestForAThread, const Work& work) {
    // More would only take turns at the allocator or the driver.
    static const size_t mostHelpers = std::clamp(getNumberOfCPUs() - 1, 0, 5);
    std::exception_ptr failure;
    std::atomic<bool> hasFailed = false;
    const Work guarded = [&](size_t piece) {
        try {
            work(piece);
        } catch (...) {
            if (!hasFailed.exchange(true))
                failure = std::current_exception();
        }
    };
    Job job{guarded, std::vector<std::atomic<bool>>(pieces)};
    const bool isOffered = offer(job, std::min(mostHelpers, std::max<size_t>(pieces / fewestForAThread, 1) - 1));
    while (job.doAPiece()) {
    }
    if (isOffered) {
        std::unique_lock lock = withdraw();
        helperHasLeft_.wait(lock, [&] { return job.helpers == 0; });
    }
    if (failure)
        std::rethrow_exception(failure);
}

void Crew::share(size_t pieces, size_t bytes, const Work& work, const Progress& progress) {
    // A helper takes about as long to wake as the caller does to copy this much.
    constexpr size_t worthAHelper = 128 << 10;
    static const size_t mostHelpers = std::clamp(getNumberOfCPUs() - 1, 0, 6);
    Job job{work, std::vector<std::atomic<bool>>(pieces)};
    const bool isOffered = offer(job, std::min(mostHelpers, std::max<size_t>(bytes / worthAHelper, 1) - 1));
    for (size_t done = 0; done < pieces;) {
        if (!job.doAPiece() && !job.isDone[done])
            continue;
        while (done < pieces && job.isDone[done])
            ++done;
        if (progress)
            progress(done);
    }
    if (!isOffered)
        return;
    withdraw();
    while (job.helpers > 0)
        std::this_thread::yield();
}

bool Crew::offer(Job& job, size_t helpers) {
    std::unique_lock lock(mutex_);
    if (job_ || helpers == 0)
        return false;
    try {
        while (threads_.size() < helpers)
            threads_.emplace_back([this] { help(); });
    } catch (const std::system_error&) { // NOLINT(bugprone-empty-catch): fewer threads are only slower.
    }
    job_ = &job;
    vacancies_ = helpers;
    lock.unlock();
    wake_.notify_all();
    return true;
}

std::unique_lock<std::mutex> Crew::withdraw() {
    std::unique_lock lock(mutex_);
    job_ = nullptr;
    vacancies_ = 0;
    return lock;
}

void Crew::help() {
    std::unique_lock lock(mutex_);
    while (true) {
        wake_.wait(lock, [&] { return isClosing_ || vacancies_ > 0; });
        if (isClosing_)
            return;
        Job& job = *job_;
        ++job.helpers;
        --vacancies_;
        lock.unlock();
        while (job.doAPiece()) {
        }
        --job.helpers;
        lock.lock();
        helperHasLeft_.notify_all();
    }
}

void forEachPiece(size_t pieces, size_t elements, const Crew::Work& work) {
    constexpr size_t worthAThread = 1 << 18;
    Crew().forEach(pieces, 1 + worthAThread / std::max<size_t>(elements, 1), work);
}

void copyBytes(void* to, const void* from, size_t bytes, Reading reading) {
    constexpr size_t line = 64;
    constexpr size_t vector = 16;
    auto* destination = static_cast<uchar*>(to);
    const auto* source = static_cast<const uchar*>(from);
    size_t done = 0;
    if (reading == Reading::ByDevice && bytes >= 2 * line) {
        done = alignPtr(destination, line) - destination;
        std::memcpy(destination, source, done);
        for (; done + line <= bytes; done += line)
            for (size_t offset = done; offset < done + line; offset += vector)
                v_store_aligned_nocache(destination + offset, v_load(source + offset));
    }
    std::memcpy(destination + done, source + done, bytes - done);
}

void copyTogether(Crew& crew, void* to, const void* from, size_t bytes, Reading reading,
                  const Crew::Progress& progress) {
    constexpr size_t pieceBytes = 32 << 10;
    const auto copy = [&](size_t piece) {
        const size_t first = piece * pieceBytes;
        copyBytes(static_cast<uchar*>(to) + first, static_cast<const uchar*>(from) + first,
                  std::min(pieceBytes, bytes - first), reading);
    };
    crew.share((bytes + pieceBytes - 1) / pieceBytes, bytes, copy, [&](size_t pieces) {
        if (progress)
            progress(std::min(pieces * pieceBytes, bytes));
    });
}

} // namespace cv::ocl4dnn_ext
