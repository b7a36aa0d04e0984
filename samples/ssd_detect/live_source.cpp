#include "live_source.hpp"

#include "console.hpp"
#include "video_source.hpp"

#include <opencv2/videoio/registry.hpp>

#include <condition_variable>
#include <functional>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include <unistd.h>

namespace ssd_detect {
namespace {

using Capture = std::unique_ptr<cv::VideoCapture>;
//! Returns an open capture, or throws the cause.
using Connect = std::function<Capture()>;

constexpr int openTimeoutMilliseconds = 10000;
constexpr int readTimeoutMilliseconds = 5000;
constexpr std::chrono::milliseconds firstRetry(100);
constexpr std::chrono::milliseconds slowestRetry(2000);

class LiveSource : public Source {
public:
    LiveSource(const std::string& name, Capture capture, Connect connect)
        : Source({Kind::live, name, 0, frameRateOf(*capture)}), capture_(std::move(capture)),
          connect_(std::move(connect)), reader_([this] { keepReading(); }) {}

    ~LiveSource() override {
        {
            const std::lock_guard<std::mutex> lock(mutex_);
            stopping_ = true;
        }
        stopRequested_.notify_one();
        reader_.join();
    }

    std::optional<Frame> next() override {
        const std::lock_guard<std::mutex> lock(mutex_);
        // What arrived while the network was being set up is not counted.
        started_ = true;
        if (newest_.empty())
            return std::nullopt;
        return Frame{std::exchange(newest_, {}), taken_++ + dropped_, description().name};
    }

    bool ended() const override { return false; }

    std::string summary() const override {
        const std::lock_guard<std::mutex> lock(mutex_);
        return quote(description().name) + ": stale frames dropped: " + std::to_string(dropped_) +
               ", reconnections: " + std::to_string(reconnections_);
    }

private:
    //! Empty if the source is gone. The next call then connects anew.
    cv::Mat read() {
        cv::Mat image;
        try {
            if (!capture_)
                capture_ = connect_();
            capture_->read(image);
        } catch (const std::exception&) {
            image.release();
        }
        if (image.empty())
            capture_.reset();
        return image;
    }

    void keepReading() {
        bool lost = false;
        std::chrono::milliseconds retry = firstRetry;
        for (;;) {
            const cv::Mat image = read();
            std::unique_lock<std::mutex> lock(mutex_);
            if (stopping_)
                return;
            if (image.empty()) {
                if (!std::exchange(lost, true))
                    say("lost " + quote(description().name) + "; reconnecting");
                if (stopRequested_.wait_for(lock, retry, [this] { return stopping_; }))
                    return;
                retry = std::min(2 * retry, slowestRetry);
                continue;
            }
            if (std::exchange(lost, false)) {
                say("reconnected to " + quote(description().name));
                ++reconnections_;
                retry = firstRetry;
            }
            if (started_ && !newest_.empty())
                ++dropped_;
            newest_ = image;
        }
    }

    Capture capture_;
    Connect connect_;

    mutable std::mutex mutex_;
    std::condition_variable stopRequested_;
    cv::Mat newest_;
    int64_t taken_ = 0;
    int64_t dropped_ = 0;
    int64_t reconnections_ = 0;
    bool started_ = false;
    bool stopping_ = false;

    std::thread reader_;
};

std::string withoutPassword(std::string url) {
    const size_t start = url.find("://") + 3;
    const size_t at = url.rfind('@', url.find('/', start));
    return at != std::string::npos && at >= start ? url.erase(start, at + 1 - start) : url;
}

Capture connectQuietly(const Connect& connect) {
    const LibraryMessages quiet;
    return connect();
}

std::unique_ptr<Source> startCamera(const std::string& name, const Connect& connect) {
    return std::make_unique<LiveSource>(name, connectQuietly(connect), connect);
}

} // namespace

std::unique_ptr<Source> openCamera(const std::string& devicePath) {
    return startCamera(devicePath, [devicePath] {
        // Asked first because it gives the cause, and spares the log a warning at every retry.
        if (access(devicePath.c_str(), R_OK | W_OK) != 0) {
            const int cause = errno;
            throw std::system_error(cause, std::generic_category(), "cannot open the camera " + quote(devicePath));
        }
        auto capture = std::make_unique<cv::VideoCapture>(devicePath, cv::CAP_V4L2);
        if (!capture->isOpened())
            throw std::runtime_error("cannot open the camera " + quote(devicePath) + ": it is busy, or no camera");
        return capture;
    });
}

std::unique_ptr<Source> openCamera(int number) {
    if (cv::videoio_registry::hasBackend(cv::CAP_V4L2))
        return openCamera("/dev/video" + std::to_string(number));
    const std::string name = "camera " + std::to_string(number);
    return startCamera(name, [name, number] {
        auto capture = std::make_unique<cv::VideoCapture>(number);
        if (!capture->isOpened())
            throw std::runtime_error("cannot open " + name + ": it is busy or absent");
        return capture;
    });
}

std::unique_ptr<Source> openStream(const std::string& url) {
    const std::string name = withoutPassword(url);
    const std::string failure = "cannot open the stream " + quote(name) + ": ";
    if (!cv::videoio_registry::hasBackend(cv::CAP_FFMPEG))
        throw std::runtime_error(failure + "this OpenCV was built without FFmpeg");
    const Connect connect = [url, failure] {
        const std::vector<int> timeouts = {cv::CAP_PROP_OPEN_TIMEOUT_MSEC, openTimeoutMilliseconds,
                                           cv::CAP_PROP_READ_TIMEOUT_MSEC, readTimeoutMilliseconds};
        auto capture = std::make_unique<cv::VideoCapture>(url, cv::CAP_FFMPEG, timeouts);
        if (!capture->isOpened())
            throw std::runtime_error(failure + "it does not answer, refuses the login, or sends no video");
        return capture;
    };
    Capture capture = connectQuietly(connect);
    if (capture->get(cv::CAP_PROP_FRAME_COUNT) > 1)
        return playRecording(name, std::move(capture));
    return std::make_unique<LiveSource>(name, std::move(capture), connect);
}

} // namespace ssd_detect
