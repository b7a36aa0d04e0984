#pragma once

#include "stored_format.hpp"

#include <filesystem>
#include <optional>
#include <vector>

namespace cv::ocl4dnn_ext {

// The body of a sealed file, or nothing if there is no such file. Throws UnusableFile.
std::optional<std::string> readStoredFile(const std::filesystem::path& path, const StoredFormat& format);

// Reads the first line alone.
bool hasNewerFormat(const std::filesystem::path& path, const StoredFormat& format);

// Readers see the old contents or the new, never a part. On failure the old ones stay.
[[nodiscard]] std::error_code writeAtomically(const std::filesystem::path& path, std::string_view contents);

// A name beside `path` that no other process or thread will choose.
std::filesystem::path temporaryBeside(const std::filesystem::path& path);
bool isTemporary(const std::filesystem::path& path);

// The regular files directly in `folder`; none if it cannot be read.
std::vector<std::filesystem::path> filesIn(const std::filesystem::path& folder);

} // namespace cv::ocl4dnn_ext
