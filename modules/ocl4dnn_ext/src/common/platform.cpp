#include "platform.hpp"

#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <thread>

#ifdef _WIN32
#include <windows.h>
#else
#include <sys/mman.h>
#include <unistd.h>
#endif

namespace cv::ocl4dnn_ext {

namespace fs = std::filesystem;

#ifdef _WIN32

namespace {

// Pauses, unless the failure is a lasting one. Being denied access mostly is, but also means that a file is on its way
// out.
bool isWorthAnotherTry(DWORD cause, int tries, int mostWhenDenied) {
    constexpr int mostWhenInUse = 200;
    if (tries >= (cause == ERROR_SHARING_VIOLATION ? mostWhenInUse : cause == ERROR_ACCESS_DENIED ? mostWhenDenied : 0))
        return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    return true;
}

} // namespace

fs::path pathOf(const std::string& name) {
    std::wstring wide(name.size(), 0);
    const int length = static_cast<int>(name.size());
    wide.resize(MultiByteToWideChar(CP_ACP, 0, name.data(), length, wide.data(), length));
    return wide;
}

fs::path pathInEnvironment(const std::string& variable) {
    constexpr DWORD longest = 32767;
    std::wstring value(longest, 0);
    value.resize(GetEnvironmentVariableW(pathOf(variable).c_str(), value.data(), longest));
    return value;
}

fs::path userCacheDirectory() {
    return pathInEnvironment("LOCALAPPDATA");
}

// Windows refuses while anyone has the old file open, as a reader or a virus scanner does for a moment.
std::error_code replaceFile(const fs::path& old, const fs::path& replacement) {
    for (int tries = 1; !MoveFileExW(replacement.c_str(), old.c_str(), MOVEFILE_REPLACE_EXISTING); ++tries) {
        if (const DWORD cause = GetLastError(); !isWorthAnotherTry(cause, tries, 200))
            return {static_cast<int>(cause), std::system_category()};
    }
    return {};
}

// Windows refuses for the moment in which the file is renamed.
std::ifstream openReplaceable(const fs::path& file) {
    for (int tries = 1;; ++tries) {
        std::ifstream stream(file, std::ios::binary);
        if (stream || errno != EACCES || !isWorthAnotherTry(_doserrno, tries, 10))
            return stream;
    }
}

void preferLargePages(void* /*start*/, size_t /*bytes*/) {}

void discardPages(void* start, size_t bytes) {
    constexpr size_t page = 4096;
    if (std::align(page, page, start, bytes))
        VirtualAlloc(start, bytes / page * page, MEM_RESET, PAGE_READWRITE);
}

#else

fs::path pathOf(const std::string& name) {
    return name;
}

fs::path pathInEnvironment(const std::string& variable) {
    const char* value = std::getenv(variable.c_str());
    return value ? value : "";
}

fs::path userCacheDirectory() {
    if (fs::path chosen = pathInEnvironment("XDG_CACHE_HOME"); chosen.is_absolute())
        return chosen;
    const fs::path home = pathInEnvironment("HOME");
#ifdef __APPLE__
    return home.empty() ? home : home / "Library" / "Caches";
#else
    return home.empty() ? home : home / ".cache";
#endif
}

std::error_code replaceFile(const fs::path& old, const fs::path& replacement) {
    std::error_code error;
    fs::rename(replacement, old, error);
    return error;
}

std::ifstream openReplaceable(const fs::path& file) {
    return std::ifstream(file, std::ios::binary);
}

void preferLargePages([[maybe_unused]] void* start, [[maybe_unused]] size_t bytes) {
#ifdef MADV_HUGEPAGE
    madvise(start, bytes, MADV_HUGEPAGE);
#endif
}

void discardPages(void* start, size_t bytes) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    if (std::align(page, page, start, bytes))
        madvise(start, bytes / page * page, MADV_DONTNEED);
}

#endif

} // namespace cv::ocl4dnn_ext
