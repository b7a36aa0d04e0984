#pragma once

#include "common/recently_used.hpp"
#include "stored_format.hpp"

#include <filesystem>
#include <functional>
#include <mutex>

namespace cv::ocl4dnn_ext {

// What a folder's files may take together. The least recently used go first.
struct FolderBound {
    std::uintmax_t bytes = 0; // zero for no bound
    // Picks entries that stay however old they are. It may throw UnusableFile.
    bool (*isLasting)(std::string_view body) = nullptr;
};

// A folder with one sealed file per entry, which threads and processes may share. It never throws because of the
// disk: the latest of what it cannot write it keeps in memory.
class EntryFolder {
public:
    // Throws UnusableFile to refuse a body.
    using Parser = std::function<void(std::string_view body)>;

    // An empty `cacheFolder` keeps every entry in memory.
    EntryFolder(const std::filesystem::path& cacheFolder, const StoredFormat& format, const FolderBound& bound = {});

    // Where the files of one format go.
    static std::filesystem::path pathFor(const std::filesystem::path& cacheFolder, const StoredFormat& format);
    const std::filesystem::path& path() const { return path_; }

    // Calls `parse` if the entry exists. Returns why it is unusable, or else an empty string. Removes a damaged file.
    std::string read(const std::string& name, const Parser& parse);

    // Returns whether the entry reached the disk.
    bool write(const std::string& name, const std::string& body);

private:
    void removeDamaged(const std::filesystem::path& file, const Parser& parse) const;
    // Returns why not, or else an empty string.
    std::string tryToWrite(const std::filesystem::path& file, const std::string& body) const;
    void keepWithinBound(std::uintmax_t writtenBytes);
    bool mustStay(const std::filesystem::path& file) const;

    std::filesystem::path path_;
    StoredFormat format_;
    FolderBound bound_;
    std::mutex mutex_;
    std::uintmax_t spareBytes_ = 0;
    RecentlyUsed<std::string> unwrittenBodies_;
    // Outlives the removal of a damaged file, so that every plan reports the same reason.
    RecentlyUsed<std::string> missReasons_{4096};
    bool hasWarnedOfWriting_ = false;
};

} // namespace cv::ocl4dnn_ext
