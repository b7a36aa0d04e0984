#include "console.hpp"

#include "support/platform.hpp"

#include <algorithm>
#include <mutex>

namespace ssd_detect {
namespace {

//! Standard error as the program found it.
std::FILE* console() {
    static std::FILE* const copy = support::duplicate(stderr);
    return copy ? copy : stderr;
}

void writeLine(std::string message, bool transient) {
    static std::mutex mutex;
    static bool lastWasTransient = false;

    std::replace(message.begin(), message.end(), '\n', ' ');
    message.erase(message.find_last_not_of(' ') + 1);
    const std::lock_guard<std::mutex> lock(mutex);
    std::fprintf(console(), "%sssd_detect: %s%s", lastWasTransient ? "\r\033[K" : "", message.c_str(),
                 transient ? "" : "\n");
    std::fflush(console());
    lastWasTransient = transient;
}

} // namespace

void say(const std::string& message) {
    writeLine(message, false);
}

void sayProgress(const std::string& message) {
    writeLine(message, consoleIsTerminal());
}

bool consoleIsTerminal() {
    return support::isTerminal(console());
}

std::string quote(const std::string& name) {
    return "'" + name + "'";
}

LibraryMessages::LibraryMessages() : file_(console() != stderr ? std::tmpfile() : nullptr, std::fclose) {
    if (file_)
        support::redirect(stderr, file_.get());
}

LibraryMessages::~LibraryMessages() {
    if (file_)
        support::redirect(stderr, console());
}

std::string LibraryMessages::text() const {
    if (!file_)
        return "";
    std::string text(4096, '\0');
    std::fflush(stderr);
    std::fseek(file_.get(), 0, SEEK_SET);
    text.resize(std::fread(text.data(), 1, text.size(), file_.get()));
    std::fseek(file_.get(), 0, SEEK_END);
    return text;
}

} // namespace ssd_detect
