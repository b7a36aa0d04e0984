#pragma once

#include "common/embedded_files.hpp"
#include "device/device_identity.hpp"
#include "origin.hpp"

#include <filesystem>
#include <memory>
#include <optional>
#include <vector>

namespace cv::ocl4dnn_ext {

struct TunedEntry {
    std::string configuration;
    std::string source; // the version of the family that was measured
    double microseconds = 0;
    Origin origin = Origin::UserTuning;
};

struct TuningLookup {
    std::vector<TunedEntry> entries;      // in look-up order
    std::vector<std::string> missReasons; // damaged, foreign or newer files; empty for a plain absence
};

struct Verdict {
    bool passed = false;
    std::string reason; // of a bar; for a pass, the code paths that were checked
};

// One device's tuning, which outlives a driver update, and its self-check verdicts, which do not. Thread-safe, and
// never throws because of the disk.
class ConfigurationCache {
public:
    // `verdictBytes` bounds the passes of all devices together; the least recently used go first.
    ConfigurationCache(const std::filesystem::path& cacheFolder, DeviceIdentity device,
                       const std::vector<EmbeddedFile>& shippedFiles = shippedTuningFiles(),
                       std::uintmax_t verdictBytes = 2 << 20);

    // For this device or its architecture.
    bool hasShippedTuning() const;
    TuningLookup find(const std::string& operation) const;
    void store(const std::string& operation, const TunedEntry& entry);

    std::optional<Verdict> verdict(const std::string& subject) const;
    // While the result is held, no verdict's file is read twice.
    std::shared_ptr<void> readVerdictsOnce() const;
    void storeVerdict(const std::string& subject, const Verdict& verdict);

private:
    struct State;
    std::shared_ptr<State> state_;
};

} // namespace cv::ocl4dnn_ext
