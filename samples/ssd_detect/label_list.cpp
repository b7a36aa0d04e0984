#include "label_list.hpp"

#include "console.hpp"
#include "files.hpp"
#include "label_protobuf.hpp"
#include "label_table.hpp"
#include "text.hpp"

#include <unicode/ucnv.h>

#include <algorithm>
#include <set>
#include <stdexcept>

namespace ssd_detect {
namespace {

constexpr size_t largestFile = size_t{4} << 20;

//! UTF-8, or what a byte order mark says. Bytes that are no text become U+FFFD.
std::string decoded(const std::string& bytes) {
    const auto size = static_cast<int32_t>(bytes.size());
    int32_t mark = 0;
    UErrorCode status = U_ZERO_ERROR;
    const char* encoding = ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
    // ICU's classes do not link across compilers, so this is its C interface. A byte gives one character at most.
    std::string text(4 * bytes.size() + 1, '\0');
    const int32_t length = ucnv_convert("UTF-8", encoding ? encoding : "UTF-8", text.data(),
                                        static_cast<int32_t>(text.size()), bytes.data() + mark, size - mark, &status);
    text.resize(U_SUCCESS(status) ? length : 0);
    return text;
}

//! Trimmed, and without the blank ones at the end.
std::vector<std::string> linesOf(const std::string& text) {
    std::vector<std::string> lines;
    for (size_t start = 0; start < text.size();) {
        const size_t end = std::min(text.find_first_of("\r\n", start), text.size());
        // The fences of Markdown come along with a list that was pasted.
        if (text.compare(start, 3, "```") != 0)
            lines.push_back(trimmed(text.substr(start, end - start)));
        start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
    }
    while (!lines.empty() && lines.back().empty())
        lines.pop_back();
    return lines;
}

struct NumberedName {
    int id;
    std::string name;
};

//! Such as `13 horse`, `13: horse` or `13,"horse"`.
std::optional<NumberedName> numberedNameIn(const std::string& line) {
    const size_t end = std::min(line.find_first_of(" \t:,;="), line.size());
    const std::optional<int> id = wholeNumberIn(trimmed(line.substr(0, end), "\""));
    if (!id)
        return std::nullopt;
    std::string name = trimmed(line.substr(end), " \t:,;=");
    if (name.size() > 1 && name.front() == name.back() && (name.front() == '"' || name.front() == '\''))
        name = name.substr(1, name.size() - 2);
    return NumberedName{*id, name};
}

//! A name may start with a number too, as "30 km/h" does. Ids are on every line and differ, and so do their names.
LabelList listIn(const std::vector<std::string>& lines, const std::string& origin) {
    if (std::optional<LabelList> table = tableIn(lines, origin))
        return *table;
    LabelList numbered{origin};
    std::set<int> seen;
    std::set<std::string> names;
    std::string objection;
    for (size_t index = 0; index < lines.size(); ++index) {
        const std::string& line = lines[index];
        if (line.empty() || line.front() == '#')
            continue;
        const std::optional<NumberedName> entry = numberedNameIn(line);
        if ((!entry || !seen.insert(entry->id).second) && objection.empty())
            objection = "line " + std::to_string(index + 1) + ", " + quote(line) + ", has no id of its own";
        if (entry) {
            numbered.ids.push_back(entry->id);
            numbered.names.push_back(entry->name);
            if (!entry->name.empty())
                names.insert(entry->name);
        }
    }
    const auto filled = std::count_if(lines.begin(), lines.end(), [](const auto& line) { return !line.empty(); });
    if (objection.empty() && 2 * names.size() > numbered.ids.size())
        return numbered;
    if (2 * names.size() > static_cast<size_t>(filled))
        say(origin + " are ambiguous: most lines start with a number, but " + objection +
            "; taking the numbers as part of the names");
    return {origin, lines};
}

} // namespace

LabelList readLabelFile(const std::string& path) {
    const std::string origin = "the labels " + quote(path);
    const std::string bytes = readFile("the labels", path, largestFile);
    if (bytes.size() == largestFile)
        throw std::runtime_error(origin + " are too large to be a list of names");
    const std::vector<std::string> lines = linesOf(decoded(bytes));
    if (lines.empty())
        throw std::runtime_error(origin + " are empty");
    std::string text;
    for (size_t index = 0; index < lines.size(); ++index) {
        if (lines[index].find("\xEF\xBF\xBD") != std::string::npos || lines[index].find('\0') != std::string::npos)
            throw std::runtime_error(origin + " are not Unicode text, from line " + std::to_string(index + 1) +
                                     " on; save them as UTF-8");
        text += lines[index] + '\n';
    }
    LabelList list = isLabelMap(text)  ? parseLabelMap(text, origin)
                     : isLiteral(text) ? parseLiteral(text, origin)
                                       : listIn(lines, origin);
    std::set<int> seen;
    for (const int id : list.ids)
        if (!seen.insert(id).second)
            throw std::runtime_error(origin + " give the id " + std::to_string(id) + " twice");
    return list;
}

std::optional<LabelList> readOnnxLabels(const std::string& path) {
    const std::optional<std::string> names = onnxMetadata(path, "names");
    try {
        return names ? std::optional(parseLiteral(*names, "the class names in " + quote(path))) : std::nullopt;
    } catch (const std::runtime_error& error) {
        say(std::string(error.what()) + "; give --labels");
        return std::nullopt;
    }
}

} // namespace ssd_detect
