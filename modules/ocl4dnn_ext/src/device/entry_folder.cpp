#include "entry_folder.hpp"

#include "cache_folder.hpp"
#include "stored_file.hpp"

#include <opencv2/core/utils/logger.hpp>

#include <utility>

namespace cv::ocl4dnn_ext {

namespace fs = std::filesystem;

EntryFolder::EntryFolder(const fs::path& cacheFolder, const StoredFormat& format)
    : path_(pathFor(cacheFolder, format)), format_(format) {}

fs::path EntryFolder::pathFor(const fs::path& cacheFolder, const StoredFormat& format) {
    return cacheFolder.empty() ? cacheFolder : ownSubfolder(cacheFolder) / format.kind;
}

std::string EntryFolder::read(const std::string& name, const Parser& parse) {
    const std::lock_guard lock(mutex_);
    const fs::path file = path_ / name;
    try {
        std::optional<std::string> body;
        if (const auto unwritten = unwrittenBodies_.find(name); unwritten != unwrittenBodies_.end())
            body = unwritten->second;
        else if (!path_.empty())
            body = readStoredFile(file, format_);
        if (body) {
            parse(*body);
            missReasons_.erase(name);
        }
    } catch (const UnusableFile& unusable) {
        // A bad disk or a newer library spoils many files at once, and one warning is enough.
        const std::string reason = "the cache file " + file.string() + " is " + unusable.what();
        if (missReasons_.empty()) {
            CV_LOG_WARNING(nullptr, "ocl4dnn_ext: " << reason << ". Going on without it, and without any like it.");
        }
        missReasons_[name] = reason;
        if (unusable.cause() == UnusableFile::Cause::Damaged)
            removeDamaged(file, parse);
    }
    const auto reason = missReasons_.find(name);
    return reason == missReasons_.end() ? "" : reason->second;
}

// Another process may have replaced the file since we read it, so take it aside and judge it again.
void EntryFolder::removeDamaged(const fs::path& file, const Parser& parse) const {
    const fs::path aside = temporaryBeside(file);
    std::error_code error;
    fs::rename(file, aside, error);
    if (error)
        return;
    try {
        if (const auto body = readStoredFile(aside, format_))
            parse(*body);
    } catch (const UnusableFile& unusable) {
        if (unusable.cause() == UnusableFile::Cause::Damaged) {
            fs::remove(aside, error);
            return;
        }
    }
    fs::rename(aside, file, error);
}

bool EntryFolder::write(const std::string& name, const std::string& body) {
    const std::lock_guard lock(mutex_);
    missReasons_.erase(name);
    if (!path_.empty()) {
        const std::string obstacle = tryToWrite(path_ / name, body);
        if (obstacle.empty()) {
            unwrittenBodies_.erase(name);
            return true;
        }
        if (!std::exchange(hasWarnedOfWriting_, true)) {
            CV_LOG_WARNING(nullptr, "ocl4dnn_ext: cannot write to the cache in "
                                        << path_.string() << " (" << obstacle
                                        << "), so the next run will repeat this work. Set "
                                           "OPENCV_OCL4DNN_CONFIG_PATH to another folder.");
        }
    }
    unwrittenBodies_[name] = body;
    return false;
}

std::string EntryFolder::tryToWrite(const fs::path& file, const std::string& body) const {
    const std::string contents = seal(format_, body);
    if (contents.size() > format_.maximumBytes)
        return "an entry is over the size limit";
    if (hasNewerFormat(file, format_))
        return "it holds a newer library's " + file.filename().string();
    std::error_code error;
    fs::create_directories(path_, error);
    if (!error)
        error = writeAtomically(file, contents);
    return error ? error.message() : "";
}

} // namespace cv::ocl4dnn_ext
