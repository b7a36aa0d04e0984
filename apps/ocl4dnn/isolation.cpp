#include "isolation.hpp"

#include "support/platform.hpp"
#include "text.hpp"

#include <chrono>
#include <iostream>
#include <sstream>

namespace tool {
namespace {

// Starts the lines that beginWork() sends among the output.
constexpr char workMark = '\x01';

bool passes(const std::function<bool()>& check) {
    try {
        beginWork("starting", 300);
        return check();
    } catch (const std::exception& error) {
        std::cout << messageOf(error) << '\n';
        return false;
    }
}

} // namespace

IsolatedResult runIsolated(const std::function<bool()>& check) {
    const auto start = std::chrono::steady_clock::now();
    const support::Ending ending = support::runApart([&] { return passes(check); });
    IsolatedResult result{ending.passed};
    result.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    std::istringstream lines(ending.output);
    std::string work;
    for (std::string line; std::getline(lines, line);) {
        const size_t mark = line.find(workMark);
        if (mark != std::string::npos)
            work = line.substr(mark + 1);
        if (mark != 0)
            result.output += line.substr(0, mark) + '\n';
    }
    if (ending.ranOutOfTime)
        result.output += "It hung while " + work + '\n';
    else if (!ending.crash.empty())
        result.output += "It crashed (" + ending.crash + ") while " + work + '\n';
    return result;
}

void beginWork(const std::string& description, unsigned seconds) {
    std::cout << workMark + oneLine(description) + '\n';
    support::limitTime(seconds);
}

} // namespace tool
