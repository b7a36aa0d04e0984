#include "text.hpp"

#include <algorithm>
#include <ctime>
#include <mutex>

namespace ssd_detect {

std::string lowerCase(std::string text) {
    std::transform(text.begin(), text.end(), text.begin(),
                   [](unsigned char letter) { return static_cast<char>(std::tolower(letter)); });
    return text;
}

bool isDigits(const std::string& text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

std::optional<int> wholeNumberIn(const std::string& text) {
    return isDigits(text) && text.size() < 10 ? std::optional(std::stoi(text)) : std::nullopt;
}

std::string trimmed(const std::string& text, const char* padding) {
    const size_t first = text.find_first_not_of(padding);
    return first == std::string::npos ? "" : text.substr(first, text.find_last_not_of(padding) + 1 - first);
}

std::string timeText(std::chrono::system_clock::time_point time, const char* format) {
    const std::time_t seconds = std::chrono::system_clock::to_time_t(std::chrono::floor<std::chrono::seconds>(time));
    static std::mutex mutex; // for gmtime()'s one result
    const std::lock_guard lock(mutex);
    std::string text(64, '\0');
    text.resize(std::strftime(text.data(), text.size(), format, std::gmtime(&seconds)));
    return text;
}

} // namespace ssd_detect
