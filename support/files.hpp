#pragma once

#include <filesystem>
#include <string>

namespace support {

//! A folder of this process's own, removed when it exits.
const std::filesystem::path& scratchFolder();

//! A path in the source tree, or under the working directory when the program has been moved away from that tree.
std::filesystem::path sourcePath(const std::string& relative);

std::string readText(const std::filesystem::path& file);

//! One word for a POSIX shell.
std::string shellQuoted(const std::string& word);

} // namespace support
