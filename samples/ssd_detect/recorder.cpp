#include "recorder.hpp"

#include "console.hpp"
#include "files.hpp"

#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <opencv2/videoio.hpp>

#include <filesystem>
#include <map>
#include <set>
#include <utility>

namespace ssd_detect {
namespace {

namespace fs = std::filesystem;

bool isImageName(const std::string& path) {
    const std::string extension = extensionOf(path);
    return extension.size() > 1 && cv::haveImageWriter(extension);
}

std::optional<int> codecFor(const std::string& path) {
    static const std::map<std::string, std::string> codecs = {
        {".avi", "MJPG"}, {".mkv", "MJPG"}, {".mov", "mp4v"}, {".mp4", "mp4v"}};
    const auto found = codecs.find(extensionOf(path));
    if (found == codecs.end())
        return std::nullopt;
    const std::string& code = found->second;
    return cv::VideoWriter::fourcc(code[0], code[1], code[2], code[3]);
}

cv::Mat letterboxed(const cv::Mat& image, cv::Size size) {
    if (image.size() == size)
        return image;
    const double zoom = std::min(1.0 * size.width / image.cols, 1.0 * size.height / image.rows);
    const cv::Size inner(std::max(1, cvRound(image.cols * zoom)), std::max(1, cvRound(image.rows * zoom)));
    cv::Mat canvas = cv::Mat::zeros(size, image.type());
    const cv::Rect place(cv::Point((size - inner) / 2), inner);
    cv::resize(image, canvas(place), inner, 0, 0, cv::INTER_AREA);
    return canvas;
}

class ImageRecorder : public Recorder {
public:
    //! One path for each frame number.
    explicit ImageRecorder(std::vector<std::string> paths) : paths_(std::move(paths)) {}

    void write(const Frame& frame) override {
        // cv::imwrite gives no cause, and misses a full disk.
        const std::string& path = paths_.at(frame.number);
        std::vector<uchar> bytes;
        if (!cv::imencode(extensionOf(path), frame.image, bytes))
            throw std::runtime_error("cannot write " + quote(path) + ": its format cannot hold this picture");
        writeFile(path, bytes.data(), bytes.size());
    }

private:
    std::vector<std::string> paths_;
};

class VideoRecorder : public Recorder {
public:
    VideoRecorder(std::string path, double framesPerSecond)
        : path_(std::move(path)), framesPerSecond_(framesPerSecond) {}

    void write(const Frame& frame) override {
        if (written_ == 0) {
            const LibraryMessages quiet;
            size_ = frame.image.size();
            if (!writer_.open(fs::absolute(path_), codecFor(path_).value(), framesPerSecond_, size_))
                throw std::runtime_error("cannot write " + quote(path_) +
                                         ": the disk is full, or this OpenCV has no encoder for it (try .avi)");
        }
        writer_.write(letterboxed(frame.image, size_));
        ++written_;
    }

    void close() override {
        const LibraryMessages quiet;
        writer_.release();
        // cv::VideoWriter reports no failed write, so look at what reached the disk.
        if (written_ > 0 && !holdsLastFrame())
            throw std::runtime_error("cannot write " + quote(path_) + " whole; is the disk full?");
    }

private:
    bool holdsLastFrame() const {
        if (!fs::is_regular_file(path_))
            return false;
        cv::VideoCapture capture(fs::absolute(path_));
        if (written_ > 1)
            capture.set(cv::CAP_PROP_POS_FRAMES, static_cast<double>(written_ - 1));
        return capture.get(cv::CAP_PROP_FRAME_COUNT) >= static_cast<double>(written_) && capture.grab();
    }

    std::string path_;
    double framesPerSecond_;
    cv::VideoWriter writer_;
    cv::Size size_;
    int64_t written_ = 0;
};

//! Hands out paths that can be written, and that neither a source nor another output uses.
class Destinations {
public:
    explicit Destinations(const Sources& sources) {
        for (const auto& source : sources)
            for (const std::string& file : source->description().files)
                inputs_.insert(resolved(file));
    }

    std::string claim(const std::string& path) {
        if (inputs_.count(resolved(path)) != 0)
            throw std::runtime_error("--out would overwrite the source " + quote(path) + "; choose another place");
        requireWritable(path);
        outputs_.insert(path);
        return path;
    }

    std::string claimIn(const fs::path& folder, const std::string& stem, const std::string& extension) {
        fs::path path = folder / (stem + extension);
        for (int copy = 2; outputs_.count(path) != 0; ++copy)
            path = folder / cv::format("%s-%d%s", stem.c_str(), copy, extension.c_str());
        return claim(path);
    }

private:
    static fs::path resolved(const std::string& path) {
        std::error_code ignored;
        const fs::path target = fs::canonical(path, ignored);
        return target.empty() ? fs::path(path) : target;
    }

    std::set<fs::path> inputs_;
    std::set<fs::path> outputs_;
};

std::unique_ptr<Recorder> recordIntoFolder(const fs::path& folder, const Source::Description& source,
                                           Destinations& destinations) {
    if (source.kind != Source::Kind::photos) {
        const std::string stem = fs::path(source.name.substr(0, source.name.find('?'))).stem();
        return std::make_unique<VideoRecorder>(destinations.claimIn(folder, stem.empty() ? "stream" : stem, ".avi"),
                                               source.framesPerSecond);
    }
    std::vector<std::string> paths;
    for (const fs::path photo : source.files.empty() ? std::vector{source.name} : source.files)
        paths.push_back(destinations.claimIn(folder, photo.stem(), isImageName(photo) ? photo.extension() : ".png"));
    return std::make_unique<ImageRecorder>(paths);
}

std::unique_ptr<Recorder> recordIntoFile(const std::string& path, const Source::Description& source,
                                         Destinations& destinations) {
    if (codecFor(path))
        return std::make_unique<VideoRecorder>(destinations.claim(path), source.framesPerSecond);
    if (!isImageName(path))
        throw std::runtime_error("cannot write " + quote(path) +
                                 ": --out takes an image, an .avi, .mkv, .mov or .mp4 video, or a folder/");
    if (source.kind != Source::Kind::photos || source.frameCount != 1)
        throw std::runtime_error("cannot write several frames into the image " + quote(path) +
                                 "; give --out an .avi video or a folder/");
    return std::make_unique<ImageRecorder>(std::vector{destinations.claim(path)});
}

} // namespace

std::vector<std::unique_ptr<Recorder>> openRecorders(const std::string& out, const Sources& sources) {
    Destinations destinations(sources);
    std::vector<std::unique_ptr<Recorder>> recorders;
    std::error_code error;
    if (fs::is_directory(out, error) || extensionOf(out).empty()) {
        fs::create_directories(out, error);
        if (error)
            throw std::system_error(error, "cannot write into the folder " + quote(out));
        for (const auto& source : sources)
            recorders.push_back(recordIntoFolder(out, source->description(), destinations));
    } else if (sources.size() == 1) {
        recorders.push_back(recordIntoFile(out, sources.front()->description(), destinations));
    } else {
        throw std::runtime_error("cannot write several sources into " + quote(out) + "; give --out a folder/");
    }
    return recorders;
}

} // namespace ssd_detect
