// All that the programs and the tests do differently on Windows.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

namespace support {

//! Null removes the variable. Windows has no empty ones.
void setVariable(const char* name, const char* value);

//! Sets a variable, or removes it, for the life of this object.
class ScopedVariable {
public:
    ScopedVariable(const char* name, const char* value);
    ScopedVariable(const ScopedVariable&) = delete;
    ScopedVariable& operator=(const ScopedVariable&) = delete;
    ~ScopedVariable() { setVariable(name_, old_ ? old_->c_str() : nullptr); }

private:
    const char* name_;
    std::optional<std::string> old_;
};

//! Such as "Linux 6.1.0 x86_64".
std::string systemName();

//! Use it for every name from outside. The programs' names are UTF-8, but MinGW's GCC 12 converts them as Latin-1.
inline std::filesystem::path pathOf(const std::string& name) {
    return std::filesystem::u8path(name);
}

//! Fails, and sets errno, if anything has that name already. Windows' older C library lacks fopen()'s mode for this.
bool createFile(const std::string& path);

bool isTerminal(std::FILE* stream);
//! Another stream that writes where this one does now. May be null.
std::FILE* duplicate(std::FILE* stream);
void redirect(std::FILE* stream, std::FILE* destination);

//! Returns the shell command's standard output, and throws if it fails.
std::string runCommand(const std::string& command);

struct Ending {
    std::string output; //!< standard output and error together
    bool passed = false;
    bool ranOutOfTime = false;
    std::string crash; //!< what ended it, if that was neither itself nor the time
};

//! Runs `work` in another process. Windows cannot fork, so there the program starts again and runs up to this call,
//! with each earlier one passing at once. It must get here the same way, and change nothing on its way.
Ending runApart(const std::function<bool()>& work);
//! For that work to call. It ends the process after so long, unless it is called again before.
void limitTime(unsigned seconds);

} // namespace support
