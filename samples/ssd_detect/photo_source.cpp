#include "photo_source.hpp"

#include "console.hpp"
#include "embedded.hpp"
#include "files.hpp"

#include <opencv2/imgcodecs.hpp>

#include <utility>

namespace ssd_detect {
namespace {

cv::Mat readPhoto(const std::string& path) {
    const std::string failure = "cannot decode the photo " + quote(path) + ": ";
    const LibraryMessages messages;
    cv::Mat image;
    try {
        // This mode gives three 8-bit channels whatever the file holds, and applies the EXIF orientation.
        image = cv::imread(path, cv::IMREAD_COLOR);
    } catch (const cv::Exception& error) {
        throw std::runtime_error(failure + "it is too large (" + error.err + ")");
    }
    // libjpeg fills the missing part with grey and only warns.
    if (messages.text().find("Premature end of JPEG file") != std::string::npos)
        throw std::runtime_error(failure + "it is truncated");
    if (image.empty()) {
        readFile("the photo", path, 1);
        throw std::runtime_error(failure + "it is damaged, or in a format that this OpenCV lacks");
    }
    return image;
}

class PhotoSource : public Source {
public:
    PhotoSource(const Name& name, const std::vector<std::string>& paths)
        : Source({Kind::photos, name, static_cast<int64_t>(paths.size()), {1, 1}, paths}) {
        // A lone photo's error comes before the device is set up.
        if (paths.size() == 1)
            lonePhoto_ = readPhoto(paths.front());
    }

    std::optional<Frame> next() override {
        const int64_t number = position_++;
        const std::string& path = description().files.at(number);
        try {
            return Frame{lonePhoto_.empty() ? readPhoto(path) : lonePhoto_, number, path, static_cast<double>(number),
                         1};
        } catch (const std::runtime_error& error) {
            say(error.what());
            ++unreadable_;
            return std::nullopt;
        }
    }

    bool ended() const override { return position_ == description().frameCount; }
    bool failed() const override { return unreadable_ > 0; }

    std::string summary() const override {
        return failed() ? "unreadable photos: " + std::to_string(unreadable_) : std::string();
    }

private:
    cv::Mat lonePhoto_;
    int64_t position_ = 0;
    int64_t unreadable_ = 0;
};

class ExampleSource : public Source {
public:
    explicit ExampleSource(std::string why)
        : Source({Kind::photos, {"generated.png"}, 1, {1, 1}}), why_(std::move(why)) {}

    std::optional<Frame> next() override {
        say("no source was given, so using a generated picture (" + why_ + ")");
        ended_ = true;
        const std::string_view jpeg = embeddedFile("scene.jpg");
        return Frame{cv::imdecode(std::vector<uchar>(jpeg.begin(), jpeg.end()), cv::IMREAD_COLOR), 0,
                     description().name.text, 0, 1};
    }

    bool ended() const override { return ended_; }

private:
    std::string why_;
    bool ended_ = false;
};

} // namespace

std::unique_ptr<Source> openPhotos(const Source::Name& name, const std::vector<std::string>& paths) {
    return std::make_unique<PhotoSource>(name, paths);
}

std::unique_ptr<Source> examplePhoto(const std::string& why) {
    return std::make_unique<ExampleSource>(why);
}

} // namespace ssd_detect
