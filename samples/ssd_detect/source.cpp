#include "source.hpp"

#include "console.hpp"
#include "files.hpp"
#include "live_source.hpp"
#include "photo_source.hpp"
#include "video_source.hpp"

#include <opencv2/imgcodecs.hpp>

#include <algorithm>
#include <filesystem>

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
    for (const fs::directory_entry& entry : fs::directory_iterator(folder, error)) {
        const bool isHidden = entry.path().filename().string().front() == '.';
        if (!isHidden && entry.is_regular_file() && isPhoto(entry.path()))
            photos.push_back(entry.path());
    }
    if (error)
        throw std::system_error(error, "cannot read the folder " + quote(folder));
    if (photos.empty())
        throw std::runtime_error("the folder " + quote(folder) + " holds no photos");
    std::sort(photos.begin(), photos.end());
    return photos;
}

std::unique_ptr<Source> openDefaultSource() {
    try {
        return openCamera(0);
    } catch (const std::runtime_error& error) {
        return examplePhoto(error.what());
    }
}

} // namespace

Sources openSources(const std::vector<std::string>& arguments, const std::vector<int>& cameras) {
    Sources sources;
    std::vector<std::string> photos;
    for (const std::string& argument : arguments) {
        std::error_code ignored;
        const fs::file_status status = fs::status(argument, ignored);
        if (!fs::exists(status) && argument.find("://") != std::string::npos) {
            sources.push_back(openStream(argument));
        } else if (fs::is_character_file(status)) {
            sources.push_back(openCamera(argument));
        } else if (fs::is_directory(status)) {
            const std::vector<std::string> found = photosIn(argument);
            photos.insert(photos.end(), found.begin(), found.end());
        } else if (!fs::is_fifo(status) && isPhotoFile(argument)) { // Looking into a pipe would use up its start.
            photos.push_back(argument);
        } else {
            sources.push_back(openVideo(argument));
        }
    }
    if (!photos.empty())
        sources.push_back(openPhotos(photos));
    for (const int camera : cameras)
        sources.push_back(openCamera(camera));
    if (sources.empty())
        sources.push_back(openDefaultSource());
    return sources;
}

} // namespace ssd_detect
