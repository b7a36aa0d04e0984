#include "interrupt.hpp"

#include <atomic>
#include <csignal>
#include <cstdlib>
#include <ctime>

namespace ssd_detect {
namespace {

// Supervisors often send a signal twice at once, so only a later one means "stop waiting".
constexpr std::time_t patienceSeconds = 2;

std::atomic<int> firstSignal{0};
std::atomic<std::time_t> firstSignalTime{0};

void onSignal(int number) {
    if (firstSignal == 0) {
        firstSignalTime = std::time(nullptr);
        firstSignal = number;
    } else if (std::time(nullptr) - firstSignalTime > patienceSeconds) {
        std::_Exit(128 + number);
    }
}

} // namespace

void catchInterrupts() {
    std::signal(SIGINT, onSignal);
    std::signal(SIGTERM, onSignal);
#ifdef SIGHUP
    if (std::signal(SIGHUP, onSignal) == SIG_IGN) // under nohup
        std::signal(SIGHUP, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    std::signal(SIGXFSZ, SIG_IGN);
#endif
}

int interruptSignal() {
    return firstSignal;
}

} // namespace ssd_detect
