#pragma once

#include <opencv2/core/mat.hpp>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace ssd_detect {

struct Frame {
    //! 8-bit BGR, upright.
    cv::Mat image;
    //! Counts from zero within its source. A gap is a frame that was dropped or could not be read.
    int64_t number = 0;
    //! The file, camera or URL that it came from, without any password.
    std::string origin;
};

class Source {
public:
    enum class Kind { photos, video, live };

    struct Description {
        Kind kind;
        std::string name;
        //! Zero when unknown.
        int64_t frameCount = 0;
        double framesPerSecond = 0;
        //! The files that it reads.
        std::vector<std::string> files;
    };

    virtual ~Source() = default;

    const Description& description() const { return description_; }

    //! Nothing when it has ended or has no frame at the moment. Never waits for a live source.
    virtual std::optional<Frame> next() = 0;
    virtual bool ended() const = 0;
    //! Whether some of its input could not be read, which it has said.
    virtual bool failed() const { return false; }
    //! A line for the closing summary, or nothing.
    virtual std::string summary() const { return {}; }

protected:
    explicit Source(Description description) : description_(std::move(description)) {}

private:
    Description description_;
};

using Sources = std::vector<std::unique_ptr<Source>>;

//! All photos make one source. With no argument and no camera number it opens camera 0, or else draws a picture.
Sources openSources(const std::vector<std::string>& arguments, const std::vector<int>& cameras);

} // namespace ssd_detect
