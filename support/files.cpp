#include "support/files.hpp"

#include <opencv2/core.hpp>

#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <sstream>

namespace support {
namespace {

namespace fs = std::filesystem;

struct TemporaryFolder {
    TemporaryFolder() {
        std::string name = (fs::temp_directory_path() / "ocl4dnn-XXXXXX").string();
        if (mkdtemp(name.data()) == nullptr)
            CV_Error(cv::Error::StsError, "cannot create " + name + "; set TMPDIR to a writable folder");
        path = name;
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

std::string runCommand(const std::string& command) {
    FILE* pipe = popen(command.c_str(), "r");
    if (pipe == nullptr)
        CV_Error(cv::Error::StsError, "cannot start " + command);
    std::string output;
    for (int character = std::fgetc(pipe); character != EOF; character = std::fgetc(pipe))
        output += static_cast<char>(character);
    if (pclose(pipe) != 0)
        CV_Error(cv::Error::StsError, "this command failed: " + command + "\n" + output);
    return output;
}

} // namespace support
