#pragma once

#include "support/files.hpp"

#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

namespace cv::ocl4dnn_ext {

namespace fs = std::filesystem;

class ScratchFolder {
public:
    ScratchFolder() {
        static int made = 0;
        path_ = support::scratchFolder() / fs::u8path("cach\xC3\xA9 \xE6\x97\xA5 " + std::to_string(++made));
        fs::create_directory(path_);
        // One test acts as another user.
        fs::permissions(support::scratchFolder(), fs::perms::group_exec | fs::perms::others_exec,
                        fs::perm_options::add);
    }
    ScratchFolder(const ScratchFolder&) = delete;
    ScratchFolder& operator=(const ScratchFolder&) = delete;
    ~ScratchFolder() {
        std::error_code ignored;
        fs::remove_all(path_, ignored);
    }

    const fs::path& path() const { return path_; }

private:
    fs::path path_;
};

inline std::string readFile(const fs::path& path) {
    std::ostringstream contents;
    contents << std::ifstream(path, std::ios::binary).rdbuf();
    return contents.str();
}

inline void writeFile(const fs::path& path, const std::string& contents) {
    std::ofstream(path, std::ios::binary) << contents;
}

// The contents of every file under `folder`, by relative path.
inline std::map<fs::path, std::string> snapshotOf(const fs::path& folder) {
    std::map<fs::path, std::string> files;
    for (const auto& file : fs::recursive_directory_iterator(folder))
        if (file.is_regular_file())
            files[file.path().lexically_relative(folder)] = readFile(file.path());
    return files;
}

} // namespace cv::ocl4dnn_ext
