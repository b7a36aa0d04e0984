#pragma once

#include <cstdio>
#include <memory>
#include <string>

namespace ssd_detect {

//! Writes one line to standard error. Safe from any thread, and never caught by LibraryMessages.
void say(const std::string& message);

//! As say(), but on a terminal the next message replaces this one.
void sayProgress(const std::string& message);

bool consoleIsTerminal();

std::string quote(const std::string& name);

//! While it lives, takes what codecs and parsers print to standard error, so that a failure can be told in one line.
class LibraryMessages {
public:
    LibraryMessages();
    ~LibraryMessages();
    LibraryMessages(const LibraryMessages&) = delete;
    LibraryMessages& operator=(const LibraryMessages&) = delete;

    std::string text() const;

private:
    std::unique_ptr<std::FILE, int (*)(std::FILE*)> file_;
};

} // namespace ssd_detect
