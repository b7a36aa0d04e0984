#include "files.hpp"

#include "console.hpp"
#include "support/platform.hpp"
#include "text.hpp"

#include <cerrno>
#include <filesystem>
#include <system_error>

namespace ssd_detect {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

[[noreturn]] void failWithCause(const std::string& action, const std::string& path) {
    const int cause = errno;
    throw std::system_error(cause, std::generic_category(), action + " " + quote(path));
}

} // namespace

std::string readFile(const std::string& role, const std::string& path, size_t limit) {
    std::string bytes(limit, '\0');
    const File file(std::fopen(path.c_str(), "rb"), std::fclose);
    if (file)
        bytes.resize(std::fread(bytes.data(), 1, limit, file.get()));
    if (!file || std::ferror(file.get()) != 0)
        failWithCause("cannot read " + role, path);
    return bytes;
}

void requireWritable(const std::string& path) {
    std::error_code ignored;
    const bool existed = std::filesystem::exists(std::filesystem::symlink_status(support::pathOf(path), ignored));
    if (!File(std::fopen(path.c_str(), "ab"), std::fclose))
        failWithCause("cannot write", path);
    if (!existed)
        std::filesystem::remove(support::pathOf(path), ignored);
}

bool createNewFile(const std::string& path) {
    if (support::createFile(path))
        return true;
    if (errno != EEXIST)
        failWithCause("cannot write", path);
    return false;
}

void writeFile(const std::string& path, const void* bytes, size_t size) {
    const File file(std::fopen(path.c_str(), "wb"), std::fclose);
    if (!file || std::fwrite(bytes, 1, size, file.get()) != size || std::fflush(file.get()) != 0)
        failWithCause("cannot write", path);
}

std::string extensionOf(const std::string& path) {
    return lowerCase(support::pathOf(path).extension().string());
}

} // namespace ssd_detect
