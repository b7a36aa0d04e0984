// All that the library does differently on Windows, macOS and Linux.
#pragma once

#include <filesystem>
#include <iosfwd>

namespace cv::ocl4dnn_ext {

// A name that a program passed in. On Windows it is in the program's code page, as it is for OpenCV.
std::filesystem::path pathOf(const std::string& name);
// Empty if the variable is not set.
std::filesystem::path pathInEnvironment(const std::string& variable);
// Empty if there is none.
std::filesystem::path userCacheDirectory();

// In one step, so that a reader sees either the old file or the new.
std::error_code replaceFile(const std::filesystem::path& old, const std::filesystem::path& replacement);
// Opens a file that another process may be replacing. A failure leaves its cause in errno.
std::ifstream openReplaceable(const std::filesystem::path& file);

// A hint that these bytes will all be used, so that the system may back them with pages that are quicker to pin.
void preferLargePages(void* start, size_t bytes);
// Lets the system have the whole pages among these bytes. They stay allocated, but lose their contents.
void discardPages(void* start, size_t bytes);

} // namespace cv::ocl4dnn_ext
