#pragma once

#include "device/device_identity.hpp"
#include "device/program_store.hpp"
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
class ProgramCache : public ProgramStore {
public:
    // `folderBytes` bounds the programs of all devices together; the least recently used go first.
    ProgramCache(const std::filesystem::path& cacheFolder, DeviceIdentity device,
                 std::uintmax_t folderBytes = 256 << 20);

    std::optional<Bytes> load(const std::string& key) const override;
    void store(const std::string& key, const Bytes& binary) const override;
    bool hasPrebuiltPrograms() const override { return bundle_ != nullptr; }
    std::optional<PrebuiltProgram> prebuilt(const ProgramSource& source) const override;

    void useBundle(std::shared_ptr<const Bundle> bundle) { bundle_ = std::move(bundle); }

private:
    struct State;
    std::shared_ptr<State> state_;
    std::shared_ptr<const Bundle> bundle_;
};

} // namespace cv::ocl4dnn_ext
