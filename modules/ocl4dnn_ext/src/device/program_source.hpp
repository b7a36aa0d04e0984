#pragma once

#include "device_traits.hpp"

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace cv::ocl4dnn_ext {

// Named integers and texts that become a program's macros. Names are string literals.
class Defines {
public:
    using Define = std::pair<std::string_view, int>;

    Defines() = default;
    Defines(std::initializer_list<Define> values) : values_(values) {}

    // Zero if absent, as in the preprocessor.
    int operator[](std::string_view name) const;
    // `text` has no spaces.
    Defines& addText(std::string_view name, std::string text);
    // Later values replace earlier ones.
    Defines& add(const Defines& more);
    Defines without(std::string_view name) const;
    // "A=1 B=2", with `prefix` before each name.
    std::string text(std::string_view prefix = "") const;
    void forEach(const std::function<void(std::string_view name, const std::string& value)>& visit) const;

private:
    std::vector<Define> values_;
    std::vector<std::pair<std::string_view, std::string>> texts_;
};

Defines definesFor(const Subgroups& subgroups);

// One of the kernel files.
std::string withIncludes(std::string_view file);

// A .cl file, which holds the kernel of the same name, and how to build it.
struct ProgramSource {
    std::string_view kernel;
    Defines defines;
    std::string_view prelude;                    // a header to put ahead of the file, or empty
    std::shared_ptr<const std::string> preamble; // text to put ahead of both, or null

    // With its includes resolved.
    std::string text() const;
    // Of the files' text, comments and spacing aside.
    const std::string& digest() const;
    // Differs for any two programs.
    std::string key() const;
};

} // namespace cv::ocl4dnn_ext
