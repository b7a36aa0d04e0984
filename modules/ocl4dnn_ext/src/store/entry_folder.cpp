#include "entry_folder.hpp"

#include "cache_folder.hpp"
#include "stored_file.hpp"

#include <opencv2/core/utils/logger.hpp>

#include <algorithm>
#include <utility>

namespace cv::ocl4dnn_ext {

namespace fs = std::filesystem;

constexpr std::uintmax_t mostUnwrittenBytes = 16 << 20;

EntryFolder::EntryFolder(const fs::path& cacheFolder, const StoredFormat& format, const FolderBound& bound)
    : path_(pathFor(cacheFolder, format)), format_(format), bound_(bound),
      unwrittenBodies_(bound.bytes > 0 ? std::min(bound.bytes, mostUnwrittenBytes) : mostUnwrittenBytes) {}

fs::path EntryFolder::pathFor(const fs::path& cacheFolder, const StoredFormat& format) {
    return cacheFolder.empty() ? cacheFolder : ownSubfolder(cacheFolder) / format.kind;
}

std::string EntryFolder::read(const std::string& name, const Parser& parse) {
    const fs::path file = path_ / name;
    std::unique_lock lock(mutex_);
    const std::string* unwritten = unwrittenBodies_.find(name);
    std::optional<std::string> body = unwritten ? std::optional(*unwritten) : std::nullopt;
    // So that the threads of a new plan do not take turns at the file system.
    lock.unlock();
    try {
        if (!body && !path_.empty())
            body = readStoredFile(file, format_);
        if (body) {
            parse(*body);
            if (std::error_code readOnly; bound_.bytes > 0 && !path_.empty())
                fs::last_write_time(file, fs::file_time_type::clock::now(), readOnly);
        }
        lock.lock();
        if (body)
            missReasons_.erase(name);
    } catch (const UnusableFile& unusable) {
        lock.lock();
        // A bad disk or a newer library spoils many files at once, and one warning is enough.
        const std::string reason = "the cache file " + file.string() + " is " + unusable.what();
        if (missReasons_.empty()) {
            CV_LOG_WARNING(nullptr, "ocl4dnn_ext: " << reason << ". Going on without it, and without any like it.");
        }
        missReasons_.put(name, reason);
        if (unusable.cause() == UnusableFile::Cause::Damaged)
            removeDamaged(file, parse);
    }
    const std::string* reason = missReasons_.find(name);
    return reason ? *reason : "";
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
            keepWithinBound(seal(format_, "").size() + body.size());
            return true;
        }
        if (!std::exchange(hasWarnedOfWriting_, true)) {
            CV_LOG_WARNING(nullptr, "ocl4dnn_ext: cannot write to the cache in "
                                        << path_.string() << " (" << obstacle
                                        << "), so the next run will repeat this work. Set "
                                           "OPENCV_OCL4DNN_CONFIG_PATH to another folder.");
        }
    }
    unwrittenBodies_.put(name, body, body.size());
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

// Each scan leaves room to spare, so the next is not due until that room is used.
void EntryFolder::keepWithinBound(std::uintmax_t writtenBytes) {
    if (bound_.bytes == 0)
        return;
    if (writtenBytes <= spareBytes_) {
        spareBytes_ -= writtenBytes;
        return;
    }
    spareBytes_ = bound_.bytes / 8;
    struct File {
        fs::path path;
        fs::file_time_type lastUse;
        std::uintmax_t bytes;
    };
    std::vector<File> files;
    std::uintmax_t total = 0;
    for (const fs::path& path : filesIn(path_)) {
        std::error_code timeError, sizeError;
        const File file{path, fs::last_write_time(path, timeError), fs::file_size(path, sizeError)};
        if (timeError || sizeError)
            continue;
        files.push_back(file);
        total += file.bytes;
    }
    std::sort(files.begin(), files.end(), [](const File& a, const File& b) { return a.lastUse < b.lastUse; });
    for (auto file = files.begin(); file != files.end() && total > bound_.bytes - spareBytes_; ++file) {
        if (std::error_code error; !mustStay(file->path))
            fs::remove(file->path, error);
        total -= file->bytes;
    }
}

bool EntryFolder::mustStay(const fs::path& file) const {
    // A newer library bounds its own files.
    if (hasNewerFormat(file, format_))
        return true;
    try {
        const std::optional<std::string> body = bound_.isLasting ? readStoredFile(file, format_) : std::nullopt;
        return body && bound_.isLasting(*body);
    } catch (const UnusableFile&) {
        return false;
    }
}

} // namespace cv::ocl4dnn_ext
