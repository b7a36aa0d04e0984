// Callers put their frames in one line, and then copy those that the device cannot read where they lie. Whichever
// thread finds a runner idle takes the head of the line through it: a caller of detect() itself, which saves two
// wake-ups, or else a worker.
#include "common/error.hpp"
#include "detector_settings.hpp"
#include "device/device_choice.hpp"
#include "device/umat_memory.hpp"
#include "frame_runner.hpp"
#include "frame_trays.hpp"
#include "pinned_allocator.hpp"

#include <condition_variable>
#include <deque>
#include <mutex>
#include <thread>

namespace cv::ocl4dnn_ext {
namespace {

using Detections = std::vector<Detection>;
using Lock = std::unique_lock<std::mutex>;

} // namespace

class Detector::Impl {
public:
    Impl(const dnn::Net& net, const DetectorSettings& settings, const Options& options)
        : settings_(validated(settings)) {
        const std::unique_ptr<Reader> model = detectorIn(net);
        model->cloneBlobs();
        Options own = options;
        Device& device = chooseDevice(options.device);
        for (int count = model->hasIndependentCopies() ? 2 : 1; count > 0; --count, own.tuningSeconds = 0)
            idle_.push_front(
                runners_.emplace_back(std::make_unique<FrameRunner>(model->copy(), settings_, own, device)).get());
        settings_.largestBatch = runners_[0]->largestBatch();
        device_ = &device;
        readsHostMemory_ = runners_[0]->readsHostMemory();
        if (!readsHostMemory_)
            trays_ = {pinnedAllocatorFor(device), settings_.largestBatch};
        slots_.resize((runners_.size() + 1) * settings_.largestBatch + 1);
    }

    Impl(const Impl&) = delete;
    Impl& operator=(const Impl&) = delete;

    ~Impl() {
        Lock lock(mutex_);
        isClosing_ = true;
        lock.unlock();
        work_.notify_all();
        for (std::thread& worker : workers_)
            worker.join();
    }

    Detections detect(InputArray frame) {
        Lock lock(mutex_, std::defer_lock);
        std::future<Detections> result = queueUp(frame, true, lock);
        if (!idle_.empty() && !line_.empty())
            runHead(lock);
        wakeWorkers(lock);
        return result.get();
    }

    std::future<Detections> submit(InputArray frame, bool isLent) {
        Lock lock(mutex_, std::defer_lock);
        std::future<Detections> result = queueUp(frame, isLent, lock);
        wakeWorkers(lock);
        return result;
    }

    void warmUp() {
        // This size suits every format.
        const Mat black = Mat::zeros(3, 2, CV_8U);
        Frame frame(black.size(), 1, settings_);
        Bytes packed(frame.bytes());
        frame.pack(black, packed.data(), crew_);
        for (const std::unique_ptr<FrameRunner>& runner : runners_)
            borrow(*runner, [&] {
                for (int frames = settings_.largestBatch; frames > 0; --frames) {
                    runner->run(std::vector<Frame>(frames, frame));
                    runner->settle();
                }
                runner->restartSampling();
            });
    }

    int classCount() const { return runners_[0]->classCount(); }

    Report report() {
        Report result;
        borrow(*runners_[0], [&] { result = runners_[0]->report(); });
        return result;
    }

private:
    struct Waiting {
        UMat slot;
        Frame frame; // its pixels lie in the slot, in `packed`, or in what was lent
        Mat packed;
        Mat lentOnHost;
        UMat lentOnDevice;
        std::promise<Detections> result;
    };

    bool leaveOnDevice(const UMat& given, bool isLent, Waiting& waiting) const {
        if (!liesOn(*device_, given))
            return false;
        const bool needsCopy = !isLent || !given.isContinuous();
        if (needsCopy)
            given.copyTo(waiting.slot);
        std::optional<BufferPart> memory = memoryOf(*device_, needsCopy ? waiting.slot : given, ACCESS_READ);
        if (!memory) {
            waiting.slot.release();
            return false;
        }
        awaitOpenCv();
        waiting.lentOnDevice = needsCopy ? UMat() : given;
        waiting.frame.leaveOnDevice(std::move(*memory));
        return true;
    }

    // Returns the pixels that have to be copied, if any.
    Mat leaveInPlace(InputArray frame, bool isLent, Waiting& waiting) const {
        if (frame.isUMat())
            return leaveOnDevice(frame.getUMat(), isLent, waiting) ? Mat() : frame.getMat();
        Mat given = frame.getMat();
        if (!readsHostMemory_ || !isLent || !given.isContinuous())
            return given;
        waiting.frame.leaveOnHost(given.data);
        waiting.lentOnHost = std::move(given);
        return {};
    }

    // Returns with the lock held.
    std::future<Detections> queueUp(InputArray frame, bool isLent, Lock& lock) {
        if (!frame.isMat() && !frame.isUMat())
            return queueUp(frame.getMat(), isLent, lock);
        requireUsableFrame(frame, settings_, runners_[0]->mostFrameBytes());
        lock.lock();
        room_.wait(lock, [&] { return !slots_.empty(); });
        Waiting waiting{std::move(slots_.back()), {frame.size(), frame.channels(), settings_}};
        slots_.pop_back();
        lock.unlock();
        Mat toCopy;
        try {
            toCopy = leaveInPlace(frame, isLent, waiting);
            lock.lock();
            if (!toCopy.empty()) {
                waiting.packed = trays_.take(waiting.frame.deviceBytes());
                waiting.frame.expectAt(waiting.packed.data);
            }
            line_.push_back(std::move(waiting));
        } catch (...) {
            if (!lock)
                lock.lock();
            slots_.emplace_back();
            room_.notify_all();
            throw;
        }
        std::future<Detections> result = line_.back().result.get_future();
        if (!toCopy.empty())
            fillLastInLine(std::move(toCopy), lock);
        return result;
    }

    // Gives up the lock meanwhile.
    void fillLastInLine(Mat source, Lock& lock) {
        Frame frame = line_.back().frame;
        uchar* memory = line_.back().packed.data;
        // While the device has work, a quicker copy gains nothing, and waking helpers slows the others.
        const bool isUrgent = running_ == 0;
        const bool fillsABatch = static_cast<int>(line_.size()) >= std::max(settings_.largestBatch, 2);
        lock.unlock();
        // Its upload can then overlap the copies.
        if (fillsABatch)
            work_.notify_one();
        try {
            frame.pack(source, memory, crew_, isUrgent);
        } catch (...) {
            // The frame runs all the same, which frees its slot.
            lock.lock();
            wakeWorkers(lock);
            throw;
        }
        source.release(); // a UMat's mapping ends here
        lock.lock();
    }

    void runHead(Lock& lock) {
        FrameRunner* runner = idle_.back();
        idle_.pop_back();
        std::vector<Waiting> batch;
        for (size_t bytes = 0; !line_.empty() && static_cast<int>(batch.size()) < settings_.largestBatch;) {
            bytes += line_.front().frame.deviceBytes();
            if (bytes > runner->mostFrameBytes())
                break;
            batch.push_back(std::move(line_.front()));
            line_.pop_front();
        }
        ++running_;
        lock.unlock();
        deliver(*runner, batch);
        lock.lock();
        --running_;
        for (Waiting& each : batch)
            slots_.push_back(std::move(each.slot));
        giveBack(*runner);
    }

    static void deliver(FrameRunner& runner, std::vector<Waiting>& batch) {
        std::vector<Detections> found;
        std::exception_ptr failure;
        try {
            std::vector<Frame> frames;
            for (const Waiting& each : batch)
                frames.push_back(each.frame);
            found = reportingLackOfMemory([&] { return runner.run(frames); });
        } catch (...) {
            failure = std::current_exception();
        }
        for (size_t index = 0; index < batch.size(); ++index) {
            Waiting& each = batch[index];
            // After a failure, its caller may still be writing to the tray.
            each.frame.await();
            // First, since a UMat must not outlive the Mat that it was made from.
            each.lentOnDevice.release();
            each.lentOnHost.release();
            failure ? each.result.set_exception(failure) : each.result.set_value(std::move(found[index]));
        }
    }

    // The first runner is preferred, so that a single stream never compiles the second.
    void giveBack(FrameRunner& runner) {
        idle_.insert(&runner == runners_[0].get() ? idle_.end() : idle_.begin(), &runner);
        room_.notify_all();
    }

    // Releases the lock.
    void wakeWorkers(Lock& lock) {
        const bool isNeeded = !line_.empty();
        while (isNeeded && workers_.size() < runners_.size())
            workers_.emplace_back([this] { work(); });
        lock.unlock();
        if (isNeeded)
            work_.notify_all();
    }

    void work() {
        Lock lock(mutex_);
        while (!isClosing_ || !line_.empty()) {
            // While the device has work, a batch loses nothing by waiting to fill.
            const bool isDue =
                running_ == 0 ? !line_.empty() : static_cast<int>(line_.size()) >= settings_.largestBatch;
            if (isDue && !idle_.empty() && borrowers_ == 0)
                runHead(lock);
            else
                work_.wait(lock);
        }
        work_.notify_all();
    }

    void borrow(FrameRunner& runner, const std::function<void()>& use) {
        Lock lock(mutex_);
        ++borrowers_;
        room_.wait(lock, [&] { return std::find(idle_.begin(), idle_.end(), &runner) != idle_.end(); });
        --borrowers_;
        idle_.erase(std::find(idle_.begin(), idle_.end(), &runner));
        lock.unlock();
        // The workers that paused may go on with the other runner.
        work_.notify_all();
        std::packaged_task<void()> task(use);
        task();
        lock.lock();
        giveBack(runner);
        wakeWorkers(lock);
        task.get_future().get();
    }

    DetectorSettings settings_;
    std::vector<std::unique_ptr<FrameRunner>> runners_;
    const Device* device_ = nullptr;
    bool readsHostMemory_ = false;
    Crew crew_;

    std::mutex mutex_;
    std::condition_variable room_; // a slot or a runner has come free
    std::condition_variable work_;
    std::deque<FrameRunner*> idle_;
    std::vector<UMat> slots_; // one for each frame that may still come, with memory if it has held a UMat
    FrameTrays trays_;
    std::deque<Waiting> line_;
    std::vector<std::thread> workers_;
    int running_ = 0;   // batches
    int borrowers_ = 0; // the workers pause for them
    bool isClosing_ = false;
};

Detector::Detector(const dnn::Net& net, const DetectorSettings& settings, const Options& options)
    : impl_(reportingLackOfMemory([&] { return std::make_unique<Impl>(net, settings, options); })) {}

Detector::Detector(Detector&&) noexcept = default;
Detector& Detector::operator=(Detector&&) noexcept = default;
Detector::~Detector() = default;

void Detector::warmUp() {
    reportingLackOfMemory([&] { impl_->warmUp(); });
}

std::vector<Detection> Detector::detect(InputArray frame) {
    return reportingLackOfMemory([&] { return impl_->detect(frame); });
}

std::future<std::vector<Detection>> Detector::submit(InputArray frame) {
    return reportingLackOfMemory([&] { return impl_->submit(frame, false); });
}

std::future<std::vector<Detection>> Detector::lend(InputArray frame) {
    return reportingLackOfMemory([&] { return impl_->submit(frame, true); });
}

int Detector::classCount() const {
    return impl_->classCount();
}

Report Detector::report() const {
    return impl_->report();
}

} // namespace cv::ocl4dnn_ext
