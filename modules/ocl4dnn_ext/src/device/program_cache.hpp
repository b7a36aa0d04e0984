#pragma once

#include "device_identity.hpp"
#include "stored_format.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace cv::ocl4dnn_ext {

// The fields `device`, `driver` and `key`, then the binary.
inline constexpr StoredFormat programFormat{"program", 1, 64 << 20, false};

struct Bundle;

// Built programs of one device and driver. Thread-safe, and never throws because of the disk.
class ProgramCache {
public:
    // `folderBytes` bounds the programs of all devices together; the least recently used go first.
    ProgramCache(const std::filesystem::path& cacheFolder, DeviceIdentity device,
                 std::uintmax_t folderBytes = 256 << 20);

    // `key` is a digest of the source and the build options.
    std::optional<std::vector<unsigned char>> load(const std::string& key) const;
    void store(const std::string& key, const std::vector<unsigned char>& binary) const;

    // A bundle's programs come before all others, and are never built from source.
    void useBundle(std::shared_ptr<const Bundle> bundle) { bundle_ = std::move(bundle); }
    const Bundle* bundle() const { return bundle_.get(); }

private:
    struct State;
    std::shared_ptr<State> state_;
    std::shared_ptr<const Bundle> bundle_;
};

} // namespace cv::ocl4dnn_ext
