#include "source.hpp"

#include "awaited_source.hpp"
#include "camera_reader.hpp"
#include "console.hpp"
#include "files.hpp"
#include "live_source.hpp"
#include "photo_source.hpp"
#include "support/platform.hpp"
#include "url.hpp"
#include "video_reader.hpp"
#include "video_source.hpp"

#include <opencv2/imgcodecs.hpp>

#include <algorithm>
#include <filesystem>
#include <map>

namespace ssd_detect {
namespace {

namespace fs = std::filesystem;

bool isPhoto(const std::string& path) {
    // A bare MJPEG video begins as a JPEG does.
    const std::string extension = extensionOf(path);
    if (extension == ".mjpeg" || extension == ".mjpg")
        return false;
    // The name counts too, so that a damaged photo is reported and not passed over.
    const LibraryMessages quiet;
    return (extension.size() > 1 && cv::haveImageWriter(extension)) || cv::haveImageReader(path);
}

//! Throws if the file is unreadable or empty.
bool isPhotoFile(const std::string& path) {
    if (readFile("the source", path, 1).empty())
        throw std::runtime_error("the source " + quote(path) + " is empty");
    return isPhoto(path);
}

std::vector<std::string> photosIn(const std::string& folder) {
    std::vector<std::string> photos;
    std::error_code error;
    for (const fs::directory_entry& entry : fs::directory_iterator(support::pathOf(folder), error)) {
        const bool isHidden = entry.path().filename().string().front() == '.';
        if (!isHidden && entry.is_regular_file() && isPhoto(entry.path().string()))
            photos.push_back(entry.path().string());
    }
    if (error)
        throw std::system_error(error, "cannot read the folder " + quote(folder));
    if (photos.empty())
        throw std::runtime_error("the folder " + quote(folder) + " holds no photos");
    std::sort(photos.begin(), photos.end());
    return photos;
}

//! Also one that is unplugged, such as /dev/video2 or /dev/v4l/by-id/NAME.
bool isCamera(const std::string& path, const fs::file_status& status) {
    return fs::is_character_file(status) || (!fs::exists(status) && path.rfind("/dev/v", 0) == 0);
}

//! A lone source must open now. Among several, one that is down must not hold up the others.
std::unique_ptr<Source> openLive(const Source::Name& name, const OpenSource& open, bool isAlone) {
    if (!isAlone)
        return awaitSource(name, open);
    const LibraryMessages quiet;
    return open(std::make_shared<StopRequest>());
}

std::unique_ptr<Source> startCamera(const Source::Name& name, const std::string& address, bool isAlone) {
    const OpenSource open = [name, address](const auto& stop) { return openCamera(name, address, stop); };
    return openLive(name, open, isAlone);
}

std::unique_ptr<Source> startCamera(int number, bool isAlone) {
    return startCamera({cameraAddress(number)}, cameraAddress(number), isAlone);
}

std::unique_ptr<Source> startStream(const Source::Name& name, const std::string& url, bool isAlone) {
    if (!hasKnownProtocol(url))
        throw std::runtime_error("cannot open the stream " + quote(withoutSecrets(url)) +
                                 ": FFmpeg knows no such protocol");
    const OpenSource open = [name, url](const auto& stop) { return openStream(name, url, stop); };
    return openLive(name, open, isAlone);
}

std::unique_ptr<Source> openDefaultSource() {
    try {
        return startCamera(0, true);
    } catch (const std::runtime_error& error) {
        return examplePhoto(error.what());
    }
}

} // namespace

Sources openSources(const std::vector<SourceArgument>& arguments, const std::vector<int>& cameras) {
    const bool isAlone = arguments.size() + cameras.size() == 1;
    Sources sources;
    std::vector<std::string> unnamedPhotos;
    std::map<std::string, int> urlUses;
    for (const auto& [givenName, address] : arguments) {
        Source::Name name{givenName.empty() ? address : givenName, !givenName.empty()};
        std::vector<std::string> photos;
        std::error_code ignored;
        const fs::file_status status = fs::status(support::pathOf(address), ignored);
        if (!fs::exists(status) && isUrl(address)) {
            if (!name.isGiven) {
                name.text = withoutSecrets(address);
                // What was left out may be all that tells two apart.
                if (const int uses = ++urlUses[name.text]; uses > 1)
                    name.text += " (" + std::to_string(uses) + ")";
            }
            sources.push_back(startStream(name, address, isAlone));
        } else if (isCamera(address, status)) {
            sources.push_back(startCamera(name, address, isAlone));
        } else if (fs::is_directory(status)) {
            photos = photosIn(address);
        } else if (!fs::is_fifo(status) && isPhotoFile(address)) { // Looking into a pipe would use up its start.
            photos = {address};
        } else {
            sources.push_back(openVideo(name, address));
        }
        if (name.isGiven && !photos.empty())
            sources.push_back(openPhotos(name, photos));
        else
            unnamedPhotos.insert(unnamedPhotos.end(), photos.begin(), photos.end());
    }
    if (!unnamedPhotos.empty())
        sources.push_back(openPhotos({"photos"}, unnamedPhotos));
    for (const int camera : cameras)
        sources.push_back(startCamera(camera, isAlone));
    if (sources.empty())
        sources.push_back(openDefaultSource());
    return sources;
}

} // namespace ssd_detect
