#include "stored_file.hpp"

#include "common/platform.hpp"

#include <cerrno>
#include <fstream>
#include <random>

namespace cv::ocl4dnn_ext {
namespace {

namespace fs = std::filesystem;
using Cause = UnusableFile::Cause;

// Streams do not say why they failed, but every standard library leaves the reason in errno.
std::error_code streamError() {
    return {errno != 0 ? errno : EIO, std::generic_category()};
}

std::string readUpTo(std::istream& stream, size_t bytes) {
    std::string contents(bytes, '\0');
    stream.read(contents.data(), static_cast<std::streamsize>(bytes));
    contents.resize(static_cast<size_t>(stream.gcount()));
    return contents;
}

} // namespace

std::optional<std::string> readStoredFile(const fs::path& path, const StoredFormat& format) {
    std::error_code error;
    const fs::file_status status = fs::status(path, error);
    if (status.type() == fs::file_type::not_found)
        return std::nullopt;
    if (!fs::is_regular_file(status))
        throw UnusableFile(Cause::Unreadable, error ? error.message() : "it is not a regular file");

    // The size comes from the open stream, because another process may replace the path at any time.
    errno = 0;
    std::ifstream stream = openReplaceable(path);
    if (!stream && errno == ENOENT)
        return std::nullopt;
    const std::streamoff size = stream.seekg(0, std::ios::end).tellg();
    if (size < 0 || !stream.seekg(0))
        throw UnusableFile(Cause::Unreadable, streamError().message());
    if (static_cast<std::uintmax_t>(size) > format.maximumBytes)
        throw UnusableFile(hasNewerFormat(path, format) ? Cause::Newer : Cause::Damaged,
                           "it has " + std::to_string(size) + " bytes, over the limit of " +
                               std::to_string(format.maximumBytes));
    const std::string contents = readUpTo(stream, static_cast<size_t>(size));
    if (stream.bad())
        throw UnusableFile(Cause::Unreadable, streamError().message());
    return unseal(format, contents);
}

bool hasNewerFormat(const fs::path& path, const StoredFormat& format) {
    constexpr size_t longestFirstLine = 64;
    std::error_code error;
    if (!fs::is_regular_file(path, error))
        return false;
    std::ifstream stream = openReplaceable(path);
    return announcedVersion(format, readUpTo(stream, longestFirstLine)) > format.version;
}

std::error_code writeAtomically(const fs::path& path, std::string_view contents) {
    const fs::path temporary = temporaryBeside(path);
    errno = 0;
    std::ofstream stream(temporary, std::ios::binary);
    stream.write(contents.data(), static_cast<std::streamsize>(contents.size()));
    stream.close();

    const std::error_code error = stream ? replaceFile(path, temporary) : streamError();
    if (std::error_code ignored; error)
        fs::remove(temporary, ignored);
    return error;
}

fs::path temporaryBeside(const fs::path& path) {
    std::random_device entropy;
    return fs::path(path) += "." + std::to_string(entropy()) + "-" + std::to_string(entropy()) + ".partial";
}

bool isTemporary(const fs::path& path) {
    return path.extension() == ".partial";
}

std::vector<fs::path> filesIn(const fs::path& folder) {
    std::vector<fs::path> files;
    std::error_code error;
    for (fs::directory_iterator file(folder, error), end; !error && file != end; file.increment(error))
        if (std::error_code vanished; file->is_regular_file(vanished))
            files.push_back(file->path());
    return files;
}

} // namespace cv::ocl4dnn_ext
