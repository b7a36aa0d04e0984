#include "support/files.hpp"

#include <opencv2/core.hpp>

#include <fstream>
#include <random>
#include <sstream>

namespace support {
namespace {

namespace fs = std::filesystem;

struct TemporaryFolder {
    TemporaryFolder() {
        std::random_device entropy;
        std::error_code error;
        do
            path = fs::temp_directory_path() / ("ocl4dnn-" + std::to_string(entropy()));
        while (!fs::create_directory(path, error) && !error);
        if (error)
            CV_Error(cv::Error::StsError, "cannot create " + path.string() + "; set TMPDIR to a writable folder");
        fs::permissions(path, fs::perms::owner_all, error);
    }
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder() {
        std::error_code ignored;
        fs::remove_all(path, ignored);
    }

    fs::path path;
};

} // namespace

const fs::path& scratchFolder() {
    static const TemporaryFolder folder;
    return folder.path;
}

fs::path sourcePath(const std::string& relative) {
    const fs::path inTree = fs::path(OCL4DNN_SOURCE_DIR) / relative;
    return fs::exists(inTree) ? inTree : fs::absolute(relative);
}

std::string readText(const fs::path& file) {
    const std::ifstream stream(file, std::ios::binary);
    if (!stream)
        CV_Error(cv::Error::StsError, "cannot read " + file.string());
    std::ostringstream text;
    text << stream.rdbuf();
    return text.str();
}

std::string shellQuoted(const std::string& word) {
    std::string quoted = "'";
    for (const char character : word)
        quoted += character == '\'' ? std::string("'\\''") : std::string(1, character);
    return quoted + "'";
}

} // namespace support
