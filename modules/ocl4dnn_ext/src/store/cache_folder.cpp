#include "cache_folder.hpp"

#include "common/platform.hpp"

namespace cv::ocl4dnn_ext {

namespace fs = std::filesystem;

fs::path resolveCacheFolder(const std::string& option) {
    fs::path folder = pathOf(option);
    if (folder.empty())
        folder = pathInEnvironment("OPENCV_OCL4DNN_CONFIG_PATH");
    if (folder.empty())
        folder = userCacheDirectory();
    if (folder.empty())
        return folder;
    // The program may change its working directory while a Net lives.
    std::error_code error;
    const fs::path absolute = fs::absolute(folder, error);
    return error ? folder : absolute;
}

fs::path ownSubfolder(const fs::path& cacheFolder) {
    return cacheFolder.empty() ? cacheFolder : cacheFolder / "ocl4dnn_ext";
}

} // namespace cv::ocl4dnn_ext
