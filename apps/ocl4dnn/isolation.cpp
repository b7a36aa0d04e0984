#include "isolation.hpp"

#include "text.hpp"

#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <csignal>
#include <cstring>
#include <iostream>
#include <sstream>
#include <system_error>

namespace tool {
namespace {

// Starts the lines that beginWork() sends among the output.
constexpr char workMark = '\x01';

[[noreturn]] void runChild(const std::function<bool()>& check, int output) {
    dup2(output, STDOUT_FILENO);
    dup2(output, STDERR_FILENO);
    close(output);
    std::cout << std::unitbuf;
    bool passed = false;
    try {
        beginWork("starting", 300);
        passed = check();
    } catch (const std::exception& error) {
        std::cout << messageOf(error) << '\n';
    }
    // The exit handlers are the parent's.
    _exit(passed ? 0 : 1);
}

std::string readAll(int input) {
    std::string text;
    char block[4096];
    for (ssize_t bytes = 0; (bytes = read(input, block, sizeof block)) != 0;) {
        if (bytes > 0)
            text.append(block, bytes);
        else if (errno != EINTR)
            break;
    }
    return text;
}

} // namespace

IsolatedResult runIsolated(const std::function<bool()>& check) {
    std::cout.flush();
    // A parent that ignores this signal would leave us no exit status to read.
    std::signal(SIGCHLD, SIG_DFL);
    const auto start = std::chrono::steady_clock::now();
    int ends[2];
    const pid_t child = pipe(ends) == 0 ? fork() : -1;
    if (child < 0)
        throw std::system_error(errno, std::generic_category(), "cannot start a process");
    close(ends[child == 0 ? 0 : 1]);
    if (child == 0)
        runChild(check, ends[1]);
    std::istringstream lines(readAll(ends[0]));
    close(ends[0]);
    int status = 0;
    if (waitpid(child, &status, 0) != child)
        throw std::system_error(errno, std::generic_category(), "cannot wait for a process");

    IsolatedResult result{WIFEXITED(status) && WEXITSTATUS(status) == 0};
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    std::string work;
    for (std::string line; std::getline(lines, line);) {
        const size_t mark = line.find(workMark);
        if (mark != std::string::npos)
            work = line.substr(mark + 1);
        if (mark != 0)
            result.output += line.substr(0, mark) + '\n';
    }
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM)
        result.output += "It hung while " + work + '\n';
    else if (WIFSIGNALED(status))
        result.output += "It crashed (" + std::string(strsignal(WTERMSIG(status))) + ") while " + work + '\n';
    return result;
}

void beginWork(const std::string& description, unsigned seconds) {
    std::cout << workMark + oneLine(description) + '\n';
    alarm(seconds);
}

} // namespace tool
