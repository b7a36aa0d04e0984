// Prints a process's memory as work goes on, and judges whether it grew.
#pragma once

#include <string>
#include <vector>

namespace perf {

class MemoryWatch {
public:
    //! Prints the table's heading. `unit` names one piece of the work, in the plural.
    MemoryWatch(const std::string& unit, int total);

    //! True at each tenth of the work.
    bool isDue(int done) const;
    void sample(int done);

    //! Judges all but the first fifth of the work. Empty if memory was flat.
    std::string growth() const;

private:
    struct Sample {
        int done = 0;
        int builds = 0;
        double heapMegabytes = 0;
        double residentMegabytes = 0;
        double deviceBytes = 0;
        double objects = 0; // but for programs
    };

    int total_;
    double startSeconds_;
    std::vector<Sample> samples_;
};

} // namespace perf
