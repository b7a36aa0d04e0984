#include "interrupt.hpp"

#include <atomic>
#include <csignal>

namespace tool {
namespace {

std::atomic<bool> interrupted{false};

void onInterrupt(int signal) {
    interrupted = true;
    std::signal(signal, SIG_DFL);
}

} // namespace

void catchInterrupt() {
    std::signal(SIGINT, onInterrupt);
}

bool isInterrupted() {
    return interrupted;
}

} // namespace tool
