#pragma once

#include "scratch_folder.hpp"
#include "store/cache_maintenance.hpp"
#include "store/program_cache.hpp"

#include <opencv2/core.hpp>

namespace cv::ocl4dnn_ext {

// What testdata/cache/v1 holds.
inline const DeviceIdentity exampleDevice{"Example GPU", "sm_90", "Example 1.0"};
inline const std::string exampleOperation = "conv f32 1x19x19x512 -> 512 k1x1 s1x1";
inline const TunedEntry exampleEntry{"conv_tiled TILE_ROWS=64 TILE_COLUMNS=32", "0123456789abcdef", 12.5};
inline const Verdict exampleBar{false, "build failed:\nline 3"};
inline const std::string exampleKey = "0123456789abcdef";
inline const std::vector<unsigned char> exampleBinary{0x7f, 'E', 0, '\r', '\n', 0xff, 0};
inline const fs::path versionOne = fs::path(CACHE_FIXTURES) / "v1";

struct Caches {
    explicit Caches(const fs::path& folder, const DeviceIdentity& device = exampleDevice)
        : configurations(folder, device, {}), programs(folder, device) {}

    void storeExamples() {
        configurations.store(exampleOperation, exampleEntry);
        configurations.storeVerdict(exampleEntry.configuration, exampleBar);
        programs.store(exampleKey, exampleBinary);
    }

    // How many of the three examples come back. Whatever does come back must be right.
    int countExamples() const {
        const TuningLookup tuning = configurations.find(exampleOperation);
        for (const TunedEntry& entry : tuning.entries) {
            EXPECT_EQ(entry.configuration, exampleEntry.configuration);
            EXPECT_EQ(entry.source, exampleEntry.source);
            EXPECT_EQ(entry.microseconds, exampleEntry.microseconds);
            EXPECT_EQ(entry.origin, Origin::UserTuning);
        }
        const auto verdict = configurations.verdict(exampleEntry.configuration);
        EXPECT_FALSE(verdict.value_or(exampleBar).passed);
        EXPECT_EQ(verdict.value_or(exampleBar).reason, exampleBar.reason);
        const auto binary = programs.load(exampleKey);
        EXPECT_EQ(binary.value_or(exampleBinary), exampleBinary);
        return static_cast<int>(tuning.entries.size()) + (verdict ? 1 : 0) + (binary ? 1 : 0);
    }

    ConfigurationCache configurations;
    ProgramCache programs;
};

} // namespace cv::ocl4dnn_ext
