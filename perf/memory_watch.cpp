#include "perf/memory_watch.hpp"

#include "faulty_driver.hpp"
#include "support/files.hpp"
#include "support/platform.hpp"

#include <malloc.h>
#include <opencv2/core/utility.hpp>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <iostream>

namespace perf {
namespace {

// Allocators and drivers keep pools, whose size wanders.
constexpr double heapSlack = 1;
constexpr double residentSlack = 16;
// A new input size may need a new program, of which a device keeps a bounded number.
constexpr double megabytesPerProgram = 4;

double seconds() {
    return static_cast<double>(cv::getTickCount()) / cv::getTickFrequency();
}

double heapMegabytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) / 1e6;
}

double residentMegabytes() {
    malloc_trim(0);
    double pages = 0;
    std::ifstream("/proc/self/statm") >> pages >> pages;
    return pages * static_cast<double>(sysconf(_SC_PAGESIZE)) / 1e6;
}

// It counts other processes too, so it is shown and not judged.
std::string wholeCard() {
    const std::string text = support::runCommand(
        "nvidia-smi --query-gpu=memory.used --format=csv,noheader,nounits --id=0 2>/dev/null || echo -");
    return text.substr(0, text.find('\n'));
}

} // namespace

MemoryWatch::MemoryWatch(const std::string& unit, int total) : total_(total), startSeconds_(seconds()) {
    std::cout << "\n| " << unit
              << " | Seconds | Heap MB | Resident MB | OpenCL buffers MB | OpenCL objects | Programs |"
              << " nvidia-smi MiB |\n|--:|--:|--:|--:|--:|--:|--:|--:|" << std::endl;
}

bool MemoryWatch::isDue(int done) const {
    return 10LL * done / total_ != 10LL * (done - 1) / total_;
}

void MemoryWatch::sample(int done) {
    const faulty_driver::Ledger& ledger = faulty_driver::ledger();
    Sample now{done, ledger.builtPrograms, heapMegabytes(), residentMegabytes(), static_cast<double>(ledger.liveBytes)};
    double programs = 0;
    for (const auto& [kind, count] : ledger.references)
        (kind == "program" ? programs : now.objects) += count;
    samples_.push_back(now);
    std::cout << cv::format("| %d | %.1f | %.2f | %.1f | %.3f | %g | %g | %s |", done, seconds() - startSeconds_,
                            now.heapMegabytes, now.residentMegabytes, now.deviceBytes / 1e6, now.objects, programs,
                            wholeCard().c_str())
              << std::endl;
}

std::string MemoryWatch::growth() const {
    const auto first =
        std::find_if(samples_.begin(), samples_.end(), [&](const Sample& each) { return each.done >= total_ / 5; });
    std::string findings;
    const auto judge = [&](const char* name, double Sample::*measure, double slack, double perProgram) {
        // What one stretch of the work was allowed for its programs cannot hide growth in another.
        double growth = 0;
        for (auto sample = first; sample + 1 != samples_.end(); ++sample) {
            const double increase = sample[1].*measure - sample[0].*measure;
            growth += increase - std::clamp(increase, 0.0, perProgram * (sample[1].builds - sample[0].builds));
        }
        if (growth > slack)
            findings += cv::format("%s grew by %g, where %g is allowed. ", name, growth, slack);
    };
    judge("Heap MB", &Sample::heapMegabytes, heapSlack, megabytesPerProgram);
    judge("Resident MB", &Sample::residentMegabytes, residentSlack, megabytesPerProgram);
    judge("OpenCL buffers' bytes", &Sample::deviceBytes, 0, 0);
    judge("OpenCL objects", &Sample::objects, 0, 0);
    return findings;
}

} // namespace perf
