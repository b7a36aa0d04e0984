#include "console.hpp"

#include <algorithm>
#include <mutex>

#include <fcntl.h>
#include <unistd.h>

namespace ssd_detect {
namespace {

//! Standard error as the program found it.
int console() {
    static const int descriptor = fcntl(STDERR_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    return descriptor;
}

void writeLine(std::string message, bool transient) {
    static std::mutex mutex;
    static bool lastWasTransient = false;

    std::replace(message.begin(), message.end(), '\n', ' ');
    message.erase(message.find_last_not_of(' ') + 1);
    const std::lock_guard<std::mutex> lock(mutex);
    dprintf(console(), "%sssd_detect: %s%s", lastWasTransient ? "\r\033[K" : "", message.c_str(),
            transient ? "" : "\n");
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
    return isatty(console()) != 0;
}

std::string quote(const std::string& name) {
    return "'" + name + "'";
}

LibraryMessages::LibraryMessages() : file_(console() >= 0 ? std::tmpfile() : nullptr, std::fclose) {
    if (file_)
        dup2(fileno(file_.get()), STDERR_FILENO);
}

LibraryMessages::~LibraryMessages() {
    if (file_)
        dup2(console(), STDERR_FILENO);
}

std::string LibraryMessages::text() const {
    std::string text(4096, '\0');
    const ssize_t length = file_ ? pread(fileno(file_.get()), text.data(), text.size(), 0) : 0;
    text.resize(std::max<ssize_t>(length, 0));
    return text;
}

} // namespace ssd_detect
