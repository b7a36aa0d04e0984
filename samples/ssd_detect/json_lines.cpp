#include "json_lines.hpp"

#include <nlohmann/json.hpp>

#include <cerrno>
#include <cstdio>
#include <iomanip>
#include <sstream>
#include <system_error>

namespace ssd_detect {
namespace {

std::string jsonString(const std::string& text) {
    // A file's name need not be valid UTF-8.
    return nlohmann::json(text).dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

} // namespace

void printJsonLine(int64_t frame, const std::string& source, const std::vector<Detection>& detections) {
    std::ostringstream line;
    line << std::fixed << std::setprecision(6) << R"({"frame": )" << frame;
    if (!source.empty())
        line << R"(, "source": )" << jsonString(source);
    line << R"(, "detections": [)";
    const char* separator = "";
    for (const Detection& found : detections) {
        line << separator << R"({"class_id": )" << found.classId << R"(, "label": )" << jsonString(found.label)
             << R"(, "score": )" << found.score << R"(, "box": [)" << found.left << ", " << found.top << ", "
             << found.right << ", " << found.bottom << "]}";
        separator = ", ";
    }
    line << "]}\n";
    if (std::fputs(line.str().c_str(), stdout) == EOF || std::fflush(stdout) != 0)
        throw std::system_error(errno, std::generic_category(), "cannot write to standard output");
}

} // namespace ssd_detect
