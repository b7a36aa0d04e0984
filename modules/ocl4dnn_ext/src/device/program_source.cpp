#include "program_source.hpp"

#include "common/digest.hpp"
#include "common/embedded_files.hpp"
#include "common/error.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

namespace cv::ocl4dnn_ext {
namespace {

struct Assembled {
    std::string text;
    std::string digest;
};

// No two kernel files have the same name, so an include's folder can be ignored.
std::string_view withoutFolder(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

std::string_view fileNamed(std::string_view name) {
    for (const EmbeddedFile& file : kernelFiles())
        if (file.name == name)
            return file.text;
    fail("internal error: there is no kernel file " + std::string(name));
}

template <typename Visitor>
void forEachLine(std::string_view text, const Visitor& visit) {
    while (!text.empty()) {
        const size_t end = std::min(text.find('\n'), text.size());
        visit(text.substr(0, end));
        text.remove_prefix(std::min(end + 1, text.size()));
    }
}

// Each header comes once, so a file must not include one both under a condition and, later, outside it.
void append(std::string_view name, std::set<std::string_view>& included, std::string& text) {
    if (!included.insert(name).second)
        return;
    constexpr std::string_view directive = "#include \"";
    forEachLine(fileNamed(name), [&](std::string_view line) {
        if (line.substr(0, directive.size()) == directive)
            append(withoutFolder(line.substr(directive.size(), line.rfind('"') - directive.size())), included, text);
        else
            text.append(line).push_back('\n');
    });
}

std::string digestOfCode(std::string_view text) {
    std::string code;
    forEachLine(text, [&](std::string_view line) {
        for (const char character : line.substr(0, line.find("//")))
            if (character > ' ' && character != '\\')
                code += character;
    });
    return digestOf(code);
}

const Assembled& assembled(const ProgramSource& source) {
    static std::mutex mutex;
    static auto& known = *new std::map<std::string, Assembled>;
    const std::lock_guard lock(mutex);
    const std::string name = std::string(source.kernel) + ".cl";
    Assembled& program = known[name + " " + std::string(source.prelude)];
    if (program.text.empty()) {
        std::set<std::string_view> included;
        if (!source.prelude.empty())
            append(source.prelude, included, program.text);
        append(name, included, program.text);
        program.digest = digestOfCode(program.text);
    }
    return program;
}

} // namespace

int Defines::operator[](std::string_view name) const {
    for (const Define& define : values_)
        if (define.first == name)
            return define.second;
    return 0;
}

Defines& Defines::add(const Defines& more) {
    for (const Define& define : more.values_) {
        const auto same = [&](const Define& other) { return other.first == define.first; };
        if (const auto known = std::find_if(values_.begin(), values_.end(), same); known != values_.end())
            known->second = define.second;
        else
            values_.push_back(define);
    }
    for (const auto& [name, text] : more.texts_)
        addText(name, text);
    return *this;
}

Defines& Defines::addText(std::string_view name, std::string text) {
    const auto same = [&](const auto& other) { return other.first == name; };
    texts_.erase(std::remove_if(texts_.begin(), texts_.end(), same), texts_.end());
    texts_.emplace_back(name, std::move(text));
    return *this;
}

Defines Defines::without(std::string_view name) const {
    Defines rest = *this;
    const auto same = [&](const Define& define) { return define.first == name; };
    rest.values_.erase(std::remove_if(rest.values_.begin(), rest.values_.end(), same), rest.values_.end());
    return rest;
}

std::string Defines::text(std::string_view prefix) const {
    std::string text;
    forEach([&](std::string_view name, const std::string& value) {
        text.append(text.empty() ? "" : " ").append(prefix).append(name).append("=").append(value);
    });
    return text;
}

void Defines::forEach(const std::function<void(std::string_view, const std::string&)>& visit) const {
    for (const auto& [name, value] : values_)
        visit(name, std::to_string(value));
    for (const auto& [name, value] : texts_)
        visit(name, value);
}

std::string withIncludes(std::string_view file) {
    std::set<std::string_view> included;
    std::string text;
    append(file, included, text);
    return text;
}

Defines definesFor(const Subgroups& subgroups) {
    constexpr std::string_view macros[] = {"LANES_NONE",   "LANES_INTEL", "LANES_KHRONOS_SHUFFLE", "LANES_KHRONOS",
                                           "LANES_NVIDIA", "LANES_AMD",   "LANES_EMULATED"};
    return {{"LANES", subgroups.width},
            {macros[static_cast<int>(subgroups.variant)], 1},
            {"LANES_REQUIRED_SIZE", subgroups.declaresWidth}};
}

std::string ProgramSource::text() const {
    return (preamble ? *preamble : "") + assembled(*this).text;
}

const std::string& ProgramSource::digest() const {
    return assembled(*this).digest;
}

std::string ProgramSource::key() const {
    return digestOf(digest() + defines.text() + (preamble ? *preamble : ""));
}

} // namespace cv::ocl4dnn_ext
