// Lists the configurations to try on a device, and the jobs to try them on. A visitor runs them and reports.
#pragma once

#include "compiler/target.hpp"
#include "jobs.hpp"

namespace cv::ocl4dnn_ext::test {

struct Trial {
    const Job& job;
    const Configuration& configuration;
    Target& target;
    float inputScale = 1;

    // Compares every output element with the host reference. Returns what is wrong, or else an empty string.
    std::string run() const;
    // All that is needed to repeat it.
    std::string text() const;
};

class Sweep {
public:
    using Visitor = std::function<void(const Trial&)>;
    using Filter = std::function<bool(const Configuration&)>;

    Sweep(const Target& target, Visitor visitor);

    // The device as it is.
    Target& native() { return native_; }
    // The same device, given a GPU's kernels. A CPU emulates the lanes and the matrix units; a GPU keeps to its own.
    Target& asGpu() { return asGpu_; }
    Target withSubgroups(const Subgroups& subgroups) const;

    // One configuration, whether or not it would be offered for each job. A CPU must support them all; another device
    // skips those that need what it lacks.
    void run(const Family& family, const Defines& tunables, const std::vector<Job>& jobs, Target& target,
             float inputScale = 1);
    void run(const Family& family, const Defines& tunables, const std::vector<Job>& jobs) {
        run(family, tunables, jobs, asGpu_);
    }

    // Every configuration that is offered for each job and that `accepts` passes; there must be one.
    void runOffered(const std::vector<Job>& jobs, Target& target, const Filter& accepts = {});

private:
    Target native_;
    Target asGpu_;
    Visitor visit_;
};

struct SweepCase {
    const char* suite;
    const char* name;
    void (*run)(Sweep&);
};

// All of those below.
std::vector<SweepCase> sweepCases();

std::vector<SweepCase> convolutionCases();
std::vector<SweepCase> operationCases();
std::vector<SweepCase> rarerOperationCases();
std::vector<SweepCase> recurrentCases();
std::vector<SweepCase> laneCases();

// Every kernel on subgroup.h, in FP32.
void sweepSubgroupKernels(Sweep& sweep, const Subgroups& subgroups);

// Names for the tunables that the cases use.
Defines tiled(int tileRows, int tileColumns, int threadRows, int threadColumns, int step, int split);
Defines matrix(int rowFragments, int columnBlocks, int rowSubgroups, int columnSubgroups, int split, int stages);
Defines direct(int rows, int vectors, const Target& target);
Defines resident(int split, int keptRows);

} // namespace cv::ocl4dnn_ext::test
