#include "stored_format.hpp"

#include "common/digest.hpp"

#include <algorithm>
#include <charconv>
#include <iterator>

namespace cv::ocl4dnn_ext {
namespace {

using Cause = UnusableFile::Cause;

bool startsWith(std::string_view text, std::string_view prefix) {
    return text.substr(0, prefix.size()) == prefix;
}

std::string wordFor(Cause cause) {
    switch (cause) {
    case Cause::Damaged:
        return "damaged";
    case Cause::Foreign:
        return "foreign";
    case Cause::Newer:
        return "newer than this library";
    case Cause::Unreadable:
        break;
    }
    return "unreadable";
}

std::string signatureOf(const StoredFormat& format) {
    return "ocl4dnn_ext " + std::string(format.kind) + " ";
}

std::string_view withoutByteOrderMark(std::string_view text) {
    constexpr std::string_view mark = "\xEF\xBB\xBF";
    return text.substr(startsWith(text, mark) ? mark.size() : 0);
}

std::string asWritten(std::string_view text) {
    text = withoutByteOrderMark(text);
    std::string plain;
    std::remove_copy(text.begin(), text.end(), std::back_inserter(plain), '\r');
    plain.erase(plain.find_last_not_of('\n') + 1);
    return plain + '\n';
}

std::string unescaped(std::string_view text) {
    std::string value;
    for (size_t slash = text.find('\\'); slash != std::string_view::npos; slash = text.find('\\')) {
        const std::string_view digits = text.substr(slash + 1, 2);
        const char* end = digits.data() + digits.size();
        unsigned char byte = 0;
        if (digits.size() != 2 || std::from_chars(digits.data(), end, byte, 16).ptr != end)
            throw UnusableFile(Cause::Damaged, "it has a broken escape");
        value.append(text.substr(0, slash)) += static_cast<char>(byte);
        text.remove_prefix(slash + 3);
    }
    return value.append(text);
}

} // namespace

UnusableFile::UnusableFile(Cause cause, const std::string& detail)
    : std::runtime_error(wordFor(cause) + ": " + detail), cause_(cause) {}

std::string seal(const StoredFormat& format, std::string_view body) {
    std::string contents = signatureOf(format) + std::to_string(format.version) + '\n';
    contents += body;
    contents += field("checksum", digestOf(contents));
    return contents;
}

int announcedVersion(const StoredFormat& format, std::string_view contents) {
    contents = withoutByteOrderMark(contents);
    const std::string signature = signatureOf(format);
    if (!startsWith(contents, signature))
        return 0;
    int version = 0;
    const char* end = contents.data() + contents.size();
    const char* next = std::from_chars(contents.data() + signature.size(), end, version).ptr;
    return next != end && (*next == '\n' || *next == '\r') ? std::max(version, 0) : 0;
}

std::string unseal(const StoredFormat& format, std::string_view contents) {
    const int version = announcedVersion(format, contents);
    if (version == 0)
        throw UnusableFile(Cause::Damaged, "it does not start as a " + std::string(format.kind) + " file does");
    if (version > format.version)
        throw UnusableFile(Cause::Newer, "its format is version " + std::to_string(version) + ", and ours is " +
                                             std::to_string(format.version));

    std::string body = format.isText ? asWritten(contents) : std::string(contents);
    const size_t start = body.find('\n') + 1;
    const size_t trailerBytes = field("checksum", digestOf("")).size();
    if (body.size() < start + trailerBytes)
        throw UnusableFile(Cause::Damaged, "it is cut short");
    const size_t end = body.size() - trailerBytes;
    if (body.substr(end) != field("checksum", digestOf(std::string_view(body).substr(0, end))))
        throw UnusableFile(Cause::Damaged, "its checksum is missing or wrong");
    return body.substr(start, end - start);
}

std::string field(std::string_view name, std::string_view value) {
    constexpr std::string_view digits = "0123456789abcdef";
    std::string line = std::string(name) + (value.empty() ? "" : " ");
    for (const char character : value) {
        const auto byte = static_cast<unsigned char>(character);
        if (byte < ' ' || byte > '~' || byte == '\\')
            line += {'\\', digits[byte >> 4], digits[byte & 15]};
        else
            line += character;
    }
    return line + '\n';
}

bool FieldReader::nextIs(std::string_view name) const {
    return rest_.size() > name.size() && startsWith(rest_, name) &&
           (rest_[name.size()] == ' ' || rest_[name.size()] == '\n');
}

std::string FieldReader::take(std::string_view name) {
    const size_t end = rest_.find('\n');
    if (!nextIs(name) || end == std::string_view::npos)
        throw UnusableFile(Cause::Damaged, "it lacks the field '" + std::string(name) + "'");
    const std::string_view line = rest_.substr(0, end);
    rest_.remove_prefix(end + 1);
    return unescaped(line.substr(std::min(name.size() + 1, line.size())));
}

void FieldReader::expectEnd() const {
    if (!rest_.empty())
        throw UnusableFile(Cause::Damaged, "it has an unknown field");
}

} // namespace cv::ocl4dnn_ext
