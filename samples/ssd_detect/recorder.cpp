#include "recorder.hpp"

#include "console.hpp"
#include "files.hpp"
#include "support/platform.hpp"
#include "text.hpp"
#include "video_writer.hpp"

#include <opencv2/imgcodecs.hpp>

#include <filesystem>
#include <functional>
#include <set>
#include <utility>

namespace ssd_detect {
namespace {

namespace fs = std::filesystem;
using support::pathOf;

bool isImageName(const std::string& path) {
    const std::string extension = extensionOf(path);
    return extension.size() > 1 && cv::haveImageWriter(extension);
}

//! `name` itself, unless an earlier recording lies there.
std::string unusedPath(const std::string& name, std::chrono::system_clock::time_point start) {
    const fs::path path = pathOf(name);
    std::error_code ignored;
    if (createNewFile(name) || !fs::is_regular_file(path, ignored) || fs::is_empty(path, ignored))
        return name;
    const std::string stem = (path.parent_path() / path.stem()).string() + timeText(start, "-%Y%m%dT%H%M%SZ");
    std::string other = stem + path.extension().string();
    for (int copy = 2; !createNewFile(other); ++copy)
        other = stem + "-" + std::to_string(copy) + path.extension().string();
    say("keeping the earlier " + quote(name) + ", and recording into " + quote(other));
    return other;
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
    VideoRecorder(std::string path, const Source::Description& source) : path_(std::move(path)), source_(source) {}

    void write(const Frame& frame) override {
        const bool isLive = source_.kind == Source::Kind::live;
        if (!writer_ && isLive)
            path_ = unusedPath(path_, frame.time);
        namingTheFile([&] {
            if (!writer_)
                writer_.emplace(path_, frame.image.size(), source_.rate, isLive);
            if (!writer_->write(frame) && !std::exchange(hasLeftFramesOut_, true))
                say("frames come faster than the fixed rate of " + quote(path_) +
                    ", so some are left out of it; an .mkv or .mp4 keeps them all");
        });
    }

    void close() override {
        if (writer_)
            namingTheFile([&] { writer_->finish(); });
    }

private:
    void namingTheFile(const std::function<void()>& action) const {
        try {
            action();
        } catch (const std::runtime_error& error) {
            throw std::runtime_error("cannot write " + quote(path_) + ": " + error.what());
        }
    }

    std::string path_;
    const Source::Description& source_;
    std::optional<VideoWriter> writer_;
    bool hasLeftFramesOut_ = false;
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
        outputs_.insert(pathOf(path));
        return path;
    }

    std::string claimIn(const fs::path& folder, const std::string& stem, const std::string& extension) {
        fs::path path = folder / pathOf(stem + extension);
        for (int copy = 2; outputs_.count(path) != 0; ++copy)
            path = folder / pathOf(cv::format("%s-%d%s", stem.c_str(), copy, extension.c_str()));
        return claim(path.string());
    }

private:
    static fs::path resolved(const std::string& path) {
        std::error_code ignored;
        const fs::path target = fs::canonical(pathOf(path), ignored);
        return target.empty() ? pathOf(path) : target;
    }

    std::set<fs::path> inputs_;
    std::set<fs::path> outputs_;
};

std::unique_ptr<Recorder> recordIntoFolder(const fs::path& folder, const Source::Description& source,
                                           Destinations& destinations) {
    if (source.kind != Source::Kind::photos) {
        const std::string& name = source.name.text;
        const std::string stem = source.name.isGiven ? name : pathOf(name.substr(0, name.find('?'))).stem().string();
        return std::make_unique<VideoRecorder>(destinations.claimIn(folder, stem.empty() ? "stream" : stem, ".avi"),
                                               source);
    }
    std::vector<std::string> paths;
    for (const std::string& photo : source.files.empty() ? std::vector{source.name.text} : source.files)
        paths.push_back(destinations.claimIn(folder, pathOf(photo).stem().string(),
                                             isImageName(photo) ? pathOf(photo).extension().string() : ".png"));
    return std::make_unique<ImageRecorder>(paths);
}

std::unique_ptr<Recorder> recordIntoFile(const std::string& path, const Source::Description& source,
                                         Destinations& destinations) {
    if (VideoWriter::takes(path))
        return std::make_unique<VideoRecorder>(destinations.claim(path), source);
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
    if (fs::is_directory(pathOf(out), error) || extensionOf(out).empty()) {
        fs::create_directories(pathOf(out), error);
        if (error)
            throw std::system_error(error, "cannot write into the folder " + quote(out));
        for (const auto& source : sources)
            recorders.push_back(recordIntoFolder(pathOf(out), source->description(), destinations));
    } else if (sources.size() == 1) {
        recorders.push_back(recordIntoFile(out, sources.front()->description(), destinations));
    } else {
        throw std::runtime_error("cannot write several sources into " + quote(out) + "; give --out a folder/");
    }
    return recorders;
}

} // namespace ssd_detect
