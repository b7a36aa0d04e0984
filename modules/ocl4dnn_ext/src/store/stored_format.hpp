// What every stored file has in common:
//
//   ocl4dnn_ext KIND VERSION
//   NAME VALUE                  the body: one field to a line
//   checksum DIGEST             of all that precedes it
//
// Every later version must keep the first line, by which older libraries know to leave its files alone.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

namespace cv::ocl4dnn_ext {

struct StoredFormat {
    std::string_view kind;
    int version;
    std::uintmax_t maximumBytes;
    bool isText; // Text may have gained a byte order mark or CRLF on its way between machines.
};

// The message completes the sentence "FILE is ...".
class UnusableFile : public std::runtime_error {
public:
    enum class Cause { Damaged, Foreign, Newer, Unreadable };

    UnusableFile(Cause cause, const std::string& detail);
    Cause cause() const { return cause_; }

private:
    Cause cause_;
};

std::string seal(const StoredFormat& format, std::string_view body);

// The body of a sealed file. Throws UnusableFile.
std::string unseal(const StoredFormat& format, std::string_view contents);

// The version in the first line, or zero if that line does not announce this kind of file.
int announcedVersion(const StoredFormat& format, std::string_view contents);

// One line of a body. The value may hold any bytes.
std::string field(std::string_view name, std::string_view value);

class FieldReader {
public:
    explicit FieldReader(std::string_view body) : rest_(body) {}

    bool nextIs(std::string_view name) const;
    // Throws UnusableFile if another field comes next.
    std::string take(std::string_view name);
    // Throws UnusableFile if anything is left.
    void expectEnd() const;
    std::string_view rest() const { return rest_; }

private:
    std::string_view rest_;
};

} // namespace cv::ocl4dnn_ext
