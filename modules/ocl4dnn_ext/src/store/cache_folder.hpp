#pragma once

#include <filesystem>
#include <string>

namespace cv::ocl4dnn_ext {

// The option, else OPENCV_OCL4DNN_CONFIG_PATH, else the user's cache directory. Empty means no disk cache.
std::filesystem::path resolveCacheFolder(const std::string& option);

// Where our files go within a cache folder, which stock OpenCV may also use. Empty if `cacheFolder` is.
std::filesystem::path ownSubfolder(const std::filesystem::path& cacheFolder);

} // namespace cv::ocl4dnn_ext
