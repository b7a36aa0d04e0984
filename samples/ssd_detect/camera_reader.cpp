#include "camera_reader.hpp"

#include <opencv2/videoio.hpp>
#include <opencv2/videoio/registry.hpp>

#include <fstream>
#include <system_error>

namespace ssd_detect {
namespace {

constexpr std::string_view numbered = "camera ";

class CameraReader final : public FrameReader {
public:
    explicit CameraReader(const std::string& address) {
        if (address.compare(0, numbered.size(), numbered) == 0) {
            capture_.open(std::stoi(address.substr(numbered.size())));
        } else {
            // Asked first because it gives the cause, and spares the log a warning at every retry.
            if (!std::fstream(address, std::ios::in | std::ios::out))
                throw std::system_error(errno, std::generic_category());
            capture_.open(address, cv::CAP_V4L2);
        }
        if (!capture_.isOpened())
            throw std::runtime_error("it is busy, or no camera");
    }

    std::optional<Frame> read() override {
        cv::Mat image;
        return capture_.read(image) ? std::optional(Frame{image, number_++}) : std::nullopt;
    }

    FrameRate rate() const override {
        const double rate = capture_.get(cv::CAP_PROP_FPS);
        return rate >= 1 && rate <= 1000 ? FrameRate{cvRound(rate), 1} : FrameRate();
    }

private:
    cv::VideoCapture capture_;
    int64_t number_ = 0;
};

} // namespace

std::string cameraAddress(int number) {
    return std::string(cv::videoio_registry::hasBackend(cv::CAP_V4L2) ? "/dev/video" : numbered) +
           std::to_string(number);
}

std::unique_ptr<FrameReader> readCamera(const std::string& address) {
    return std::make_unique<CameraReader>(address);
}

} // namespace ssd_detect
