#include "program_cache.hpp"

#include "digest.hpp"
#include "entry_folder.hpp"
#include "stored_file.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

namespace fs = std::filesystem;

void removeLeastRecentlyUsed(const fs::path& folder, std::uintmax_t bytesToKeep) {
    struct File {
        fs::path path;
        fs::file_time_type lastUse;
        std::uintmax_t bytes;
    };
    std::vector<File> files;
    std::uintmax_t total = 0;
    for (const fs::path& path : filesIn(folder)) {
        std::error_code timeError, sizeError;
        const File file{path, fs::last_write_time(path, timeError), fs::file_size(path, sizeError)};
        if (timeError || sizeError)
            continue;
        files.push_back(file);
        total += file.bytes;
    }
    std::sort(files.begin(), files.end(), [](const File& a, const File& b) { return a.lastUse < b.lastUse; });
    for (auto file = files.begin(); file != files.end() && total > bytesToKeep; ++file) {
        // A newer library bounds its own files.
        if (std::error_code error; !hasNewerFormat(file->path, programFormat))
            fs::remove(file->path, error);
        total -= file->bytes;
    }
}

std::string headingOf(const DeviceIdentity& device, const std::string& key) {
    return field("device", device.name) + field("driver", device.driver) + field("key", key);
}

std::string fileNameOf(const std::string& heading) {
    return digestOf(heading) + ".bin";
}

} // namespace

struct ProgramCache::State {
    State(const fs::path& cacheFolder, DeviceIdentity identity, std::uintmax_t limit)
        : folder(cacheFolder, programFormat), device(std::move(identity)), folderBytes(limit) {}

    // Each scan leaves room to spare, so the next is not due until that room is used.
    void accountFor(std::uintmax_t storedBytes) {
        const std::lock_guard lock(mutex);
        if (storedBytes <= spareBytes) {
            spareBytes -= storedBytes;
            return;
        }
        spareBytes = folderBytes / 8;
        removeLeastRecentlyUsed(folder.path(), folderBytes - spareBytes);
    }

    EntryFolder folder;
    DeviceIdentity device;
    std::uintmax_t folderBytes;
    std::mutex mutex;
    std::uintmax_t spareBytes = 0;
};

ProgramCache::ProgramCache(const fs::path& cacheFolder, DeviceIdentity device, std::uintmax_t folderBytes)
    : state_(std::make_shared<State>(cacheFolder, std::move(device), folderBytes)) {}

std::optional<std::vector<unsigned char>> ProgramCache::load(const std::string& key) const {
    const std::string heading = headingOf(state_->device, key);
    const std::string name = fileNameOf(heading);
    std::optional<std::vector<unsigned char>> binary;
    state_->folder.read(name, [&](std::string_view body) {
        if (body.substr(0, heading.size()) != heading)
            throw UnusableFile(UnusableFile::Cause::Foreign, "it is for another device, driver or program");
        binary.emplace(body.begin() + heading.size(), body.end());
    });
    if (std::error_code readOnly; binary && !state_->folder.path().empty())
        fs::last_write_time(state_->folder.path() / name, fs::file_time_type::clock::now(), readOnly);
    return binary;
}

void ProgramCache::store(const std::string& key, const std::vector<unsigned char>& binary) const {
    const std::string heading = headingOf(state_->device, key);
    const std::string body = heading + std::string(binary.begin(), binary.end());
    if (state_->folder.write(fileNameOf(heading), body))
        state_->accountFor(seal(programFormat, "").size() + body.size());
}

} // namespace cv::ocl4dnn_ext
