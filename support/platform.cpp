#include "support/platform.hpp"

#include <opencv2/core.hpp>

#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <iostream>
#include <system_error>
#include <thread>

#include <fcntl.h>
#ifdef _WIN32
#include <io.h>
#include <windows.h>
#define popen _popen
#define pclose _pclose
#else
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>
#endif

namespace support {
namespace {

std::string readToEnd(std::FILE* stream) {
    std::string text;
    for (int character = std::fgetc(stream); character != EOF; character = std::fgetc(stream))
        text += static_cast<char>(character);
    return text;
}

[[noreturn]] void endWith(const std::function<bool()>& work) {
    std::cout << std::unitbuf;
    // The exit handlers are the parent's.
    std::_Exit(work() ? 0 : 1);
}

} // namespace

ScopedVariable::ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name))
        old_ = old;
    setVariable(name, value);
}

bool createFile(const std::string& path) {
    const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    return file >= 0 && close(file) == 0;
}

bool isTerminal(std::FILE* stream) {
    return isatty(fileno(stream)) != 0;
}

void redirect(std::FILE* stream, std::FILE* destination) {
    std::fflush(stream);
    dup2(fileno(destination), fileno(stream));
}

std::string runCommand(const std::string& command) {
    FILE* pipe = popen(command.c_str(), "r");
    if (pipe == nullptr)
        CV_Error(cv::Error::StsError, "cannot start " + command);
    std::string output = readToEnd(pipe);
    if (pclose(pipe) != 0)
        CV_Error(cv::Error::StsError, "this command failed: " + command + "\n" + output);
    return output;
}

#ifdef _WIN32

namespace {

constexpr const char* wantedCallVariable = "OCL4DNN_CALL_TO_RUN_APART";
// Parts what the program wrote on its way from what the work writes.
constexpr char startMark = '\x02';
constexpr DWORD outOfTime = 124;

// With nobody to answer, a crash must open no dialog.
LONG WINAPI endAtOnce(EXCEPTION_POINTERS* fault) {
    return TerminateProcess(GetCurrentProcess(), fault->ExceptionRecord->ExceptionCode);
}

Ending runAgain() {
    SECURITY_ATTRIBUTES inherited{sizeof inherited, nullptr, TRUE};
    HANDLE reading = nullptr;
    STARTUPINFOW streams{sizeof streams};
    streams.dwFlags = STARTF_USESTDHANDLES;
    CreatePipe(&reading, &streams.hStdOutput, &inherited, 0);
    streams.hStdError = streams.hStdOutput;
    std::wstring program(32767, 0);
    GetModuleFileNameW(nullptr, program.data(), static_cast<DWORD>(program.size()));
    std::wstring commandLine = GetCommandLineW();
    PROCESS_INFORMATION child{};
    if (!CreateProcessW(program.c_str(), commandLine.data(), nullptr, nullptr, TRUE, 0, nullptr, nullptr, &streams,
                        &child))
        throw std::system_error(static_cast<int>(GetLastError()), std::system_category(), "cannot start a process");
    CloseHandle(streams.hStdOutput);
    std::FILE* pipe = _fdopen(_open_osfhandle(reinterpret_cast<intptr_t>(reading), _O_TEXT), "r");
    const std::string output = readToEnd(pipe);
    std::fclose(pipe);
    DWORD status = 0;
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &status);
    CloseHandle(child.hProcess);
    CloseHandle(child.hThread);
    return {output.substr(output.find(startMark) + 1), status == 0, status == outOfTime,
            status > 1 && status != outOfTime ? cv::format("status 0x%lx", status) : ""};
}

} // namespace

void setVariable(const char* name, const char* value) {
    _putenv_s(name, value ? value : "");
}

std::string systemName() {
    return GetProcAddress(GetModuleHandleA("ntdll"), "wine_get_version") ? "Windows, on Wine" : "Windows";
}

std::FILE* duplicate(std::FILE* stream) {
    return _fdopen(_dup(_fileno(stream)), "w");
}

Ending runApart(const std::function<bool()>& work) {
    static int calls = 0;
    const std::string call = std::to_string(++calls);
    const char* wanted = std::getenv(wantedCallVariable);
    if (!wanted) {
        const ScopedVariable number(wantedCallVariable, call.c_str());
        return runAgain();
    }
    if (wanted != call)
        return {"", true};
    SetUnhandledExceptionFilter(endAtOnce);
    std::cout << startMark << std::flush;
    endWith(work);
}

void limitTime(unsigned seconds) {
    static std::atomic<unsigned> calls = 0;
    std::thread([seconds, call = ++calls] {
        for (unsigned waited = 0; waited < seconds && calls == call; ++waited)
            std::this_thread::sleep_for(std::chrono::seconds(1));
        if (calls == call)
            TerminateProcess(GetCurrentProcess(), outOfTime);
    }).detach();
}

#else

void setVariable(const char* name, const char* value) {
    if (value != nullptr)
        setenv(name, value, 1);
    else
        unsetenv(name);
}

std::string systemName() {
    utsname system{};
    uname(&system);
    return cv::format("%s %s %s", system.sysname, system.release, system.machine);
}

std::FILE* duplicate(std::FILE* stream) {
    return fdopen(fcntl(fileno(stream), F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
}

Ending runApart(const std::function<bool()>& work) {
    std::cout.flush();
    // A parent that ignores this signal would leave us no exit status to read.
    std::signal(SIGCHLD, SIG_DFL);
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a process");
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0) {
        dup2(ends[1], STDOUT_FILENO);
        dup2(ends[1], STDERR_FILENO);
        close(ends[1]);
        endWith(work);
    }
    std::FILE* reading = fdopen(ends[0], "r");
    Ending ending{readToEnd(reading)};
    std::fclose(reading);
    int status = 0;
    if (waitpid(child, &status, 0) != child)
        throw std::system_error(errno, std::generic_category(), "cannot wait for a process");
    ending.passed = WIFEXITED(status) && WEXITSTATUS(status) == 0;
    ending.ranOutOfTime = WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM;
    ending.crash = WIFSIGNALED(status) && !ending.ranOutOfTime ? strsignal(WTERMSIG(status)) : "";
    return ending;
}

void limitTime(unsigned seconds) {
    alarm(seconds);
}

#endif

} // namespace support
