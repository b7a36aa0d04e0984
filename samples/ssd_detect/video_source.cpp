#include "video_source.hpp"

#include "console.hpp"

#include <opencv2/videoio/registry.hpp>

#include <filesystem>
#include <utility>

namespace ssd_detect {
namespace {

int64_t frameCountOf(const cv::VideoCapture& capture) {
    return static_cast<int64_t>(std::max(0.0, capture.get(cv::CAP_PROP_FRAME_COUNT)));
}

class VideoSource : public Source {
public:
    VideoSource(const std::string& name, std::unique_ptr<cv::VideoCapture> capture)
        : Source({Kind::video, name, frameCountOf(*capture), frameRateOf(*capture), {name}}),
          capture_(std::move(capture)) {
        readAhead();
        // FFmpeg plays a text file as terminal art.
        const bool isText = capture_->get(cv::CAP_PROP_FOURCC) == cv::VideoWriter::fourcc('a', 'n', 's', 'i');
        if (ahead_.empty() || isText)
            throw std::runtime_error("cannot decode " + quote(name) +
                                     ": it is damaged, or no photo or video that this OpenCV reads");
    }

    std::optional<Frame> next() override {
        Frame frame{std::exchange(ahead_, {}), position_++, description().name};
        readAhead();
        return frame;
    }

    bool ended() const override { return ahead_.empty(); }

    std::string summary() const override {
        // Many containers only estimate their length, so a short count is worth a word but is no error.
        if (!ended() || position_ >= description().frameCount)
            return {};
        return quote(description().name) + " ended after " + std::to_string(position_) + " of the " +
               std::to_string(description().frameCount) + " frames that it declares";
    }

private:
    void readAhead() {
        try {
            capture_->read(ahead_);
        } catch (const cv::Exception&) {
            ahead_.release();
        }
    }

    std::unique_ptr<cv::VideoCapture> capture_;
    cv::Mat ahead_;
    int64_t position_ = 0;
};

} // namespace

std::unique_ptr<Source> openVideo(const std::string& path) {
    const LibraryMessages quiet;
    auto capture = std::make_unique<cv::VideoCapture>();
    // FFmpeg would take the start of a relative name such as 12:30.avi for a protocol.
    const bool hasFfmpeg = cv::videoio_registry::hasBackend(cv::CAP_FFMPEG);
    capture->open(std::filesystem::absolute(path), hasFfmpeg ? cv::CAP_FFMPEG : cv::CAP_ANY);
    return playRecording(path, std::move(capture));
}

std::unique_ptr<Source> playRecording(const std::string& name, std::unique_ptr<cv::VideoCapture> capture) {
    return std::make_unique<VideoSource>(name, std::move(capture));
}

double frameRateOf(const cv::VideoCapture& capture) {
    const double rate = capture.get(cv::CAP_PROP_FPS);
    return rate > 0 && rate <= 1000 ? rate : 25;
}

} // namespace ssd_detect
