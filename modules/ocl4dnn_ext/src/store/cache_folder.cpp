#include "cache_folder.hpp"

#include <cstdlib>

namespace cv::ocl4dnn_ext {
namespace {

namespace fs = std::filesystem;

fs::path pathInEnvironment(const char* variable) {
    const char* value = std::getenv(variable);
    return value ? value : "";
}

fs::path userCacheDirectory() {
#ifdef _WIN32
    return pathInEnvironment("LOCALAPPDATA");
#else
    if (fs::path chosen = pathInEnvironment("XDG_CACHE_HOME"); chosen.is_absolute())
        return chosen;
    const fs::path home = pathInEnvironment("HOME");
#ifdef __APPLE__
    return home.empty() ? home : home / "Library" / "Caches";
#else
    return home.empty() ? home : home / ".cache";
#endif
#endif
}

} // namespace

fs::path resolveCacheFolder(const std::string& option) {
    fs::path folder = option;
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
