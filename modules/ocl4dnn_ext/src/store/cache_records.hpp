// The bodies of tuning and verdict files. docs/tuning.md shows one of each.
#pragma once

#include "configuration_cache.hpp"
#include "stored_format.hpp"

namespace cv::ocl4dnn_ext {

// A file in the cache holds one record. Exported and shipped files hold many, in the same format.
inline constexpr StoredFormat tuningFormat{"tuning", 1, 128 << 10, true};
inline constexpr StoredFormat exportFormat{tuningFormat.kind, tuningFormat.version, 64 << 20, true};
inline constexpr StoredFormat verdictFormat{"verdict", 1, 128 << 10, true};

struct TuningRecord {
    std::string device;
    std::string architecture;
    std::string operation;
    TunedEntry entry;
};

struct VerdictRecord {
    std::string device;
    std::string driver;
    std::string subject;
    Verdict verdict;
};

std::string formatTuning(std::vector<TuningRecord> records);
std::string formatVerdict(const VerdictRecord& record);

// These throw UnusableFile.
std::vector<TuningRecord> parseTuning(std::string_view body);
VerdictRecord parseVerdict(std::string_view body);

std::string tuningFileName(const std::string& device, const std::string& operation);
std::string verdictFileName(const std::string& device, const std::string& driver, const std::string& subject);

} // namespace cv::ocl4dnn_ext
