#include "labels.hpp"

#include "console.hpp"
#include "files.hpp"

#include <algorithm>
#include <optional>
#include <stdexcept>

#include <iconv.h>
#include <strings.h>

namespace ssd_detect {
namespace {

constexpr size_t largestFile = size_t{4} << 20;

std::vector<std::string> vocNames() {
    return {"background", "aeroplane", "bicycle",     "bird",  "boat",        "bottle", "bus",
            "car",        "cat",       "chair",       "cow",   "diningtable", "dog",    "horse",
            "motorbike",  "person",    "pottedplant", "sheep", "sofa",        "train",  "tvmonitor"};
}

bool startsWith(const std::string& text, const std::string& prefix) {
    return text.compare(0, prefix.size(), prefix) == 0;
}

std::optional<std::string> toUtf8(std::string bytes, const char* encoding) {
    std::string text(3 * bytes.size(), '\0');
    char* input = bytes.data();
    char* output = text.data();
    size_t inputLeft = bytes.size();
    size_t outputLeft = text.size();
    iconv_t converter = iconv_open("UTF-8", encoding);
    if (reinterpret_cast<intptr_t>(converter) == -1)
        return std::nullopt;
    iconv(converter, &input, &inputLeft, &output, &outputLeft);
    iconv_close(converter);
    text.resize(text.size() - outputLeft);
    return inputLeft == 0 ? std::optional(text) : std::nullopt;
}

std::string readText(const std::string& path) {
    const std::string bytes = readFile("the labels", path, largestFile);
    const bool isUtf16 = startsWith(bytes, "\xFF\xFE") || startsWith(bytes, "\xFE\xFF");
    std::optional<std::string> text = toUtf8(bytes, isUtf16 ? "UTF-16" : "UTF-8");
    const bool isLegacy = !text && !isUtf16;
    if (isLegacy)
        text = toUtf8(bytes, "WINDOWS-1252");
    if (!text || text->find('\0') != std::string::npos || bytes.size() == largestFile)
        throw std::runtime_error("the labels " + quote(path) + " are not text; give one name a line, in UTF-8");
    if (isLegacy)
        say("the labels " + quote(path) + " are not UTF-8; reading them as Windows-1252");
    const std::string byteOrderMark = "\xEF\xBB\xBF";
    return startsWith(*text, byteOrderMark) ? text->substr(byteOrderMark.size()) : *text;
}

//! Trimmed, and without the blank ones at the end.
std::vector<std::string> linesOf(const std::string& text) {
    std::vector<std::string> lines;
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find_first_of("\r\n", start), text.size());
        std::string line = text.substr(start, end - start);
        line.erase(line.find_last_not_of(" \t") + 1);
        line.erase(0, line.find_first_not_of(" \t"));
        lines.push_back(line);
        start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    }
    while (!lines.empty() && lines.back().empty())
        lines.pop_back();
    return lines;
}

std::vector<std::string> readNames(const std::string& path, size_t classCount) {
    std::vector<std::string> names = linesOf(readText(path));
    if (names.empty())
        throw std::runtime_error("the labels " + quote(path) + " are empty");
    if (std::any_of(names.begin(), names.end(), [](const std::string& line) { return startsWith(line, "item {"); }))
        throw std::runtime_error("the labels " + quote(path) + " are a label map; give one name a line");

    // A blank line holds an unused class's place, unless there is no class for it.
    if (names.size() > classCount)
        names.erase(std::remove(names.begin(), names.end(), ""), names.end());
    if (names.size() + 1 == classCount && strcasecmp(names.front().c_str(), "background") != 0)
        names.insert(names.begin(), "background");
    if (names.size() != classCount)
        say("the labels " + quote(path) + " have " + std::to_string(names.size()) + " names, but the network has " +
            std::to_string(classCount) + " classes; taking the first line as class 0");
    return names;
}

} // namespace

Labels::Labels(const std::string& path, int classCount) {
    if (!path.empty())
        names_ = readNames(path, classCount);
    else if (static_cast<size_t>(classCount) == vocNames().size())
        names_ = vocNames();
}

Labels Labels::digits() {
    Labels labels;
    labels.names_ = {"background", "0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    return labels;
}

std::string Labels::name(int classId) const {
    const bool isNamed = classId >= 0 && static_cast<size_t>(classId) < names_.size() && !names_[classId].empty();
    return isNamed ? names_[classId] : std::to_string(classId);
}

} // namespace ssd_detect
