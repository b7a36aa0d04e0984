#include "kernel_sweep.hpp"

#include "common/error.hpp"
#include "tuning/test_bench.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext::test {

std::string Trial::run() const {
    return TestBench(job, target, {1 << 20, inputScale}).check(configuration).reason;
}

std::string Trial::text() const {
    const Subgroups& subgroups = target.traits.subgroups;
    return "'" + configuration.text() + "' on " + describe(job) +
           (subgroups ? " with " + definesFor(subgroups).text() : "");
}

Sweep::Sweep(const Target& target, Visitor visitor)
    : native_(target), asGpu_(target.traits.isCpu ? withSubgroups({SubgroupVariant::Emulated, 32}) : target),
      visit_(std::move(visitor)) {
    asGpu_.traits.hasMatrixUnits |= target.traits.isCpu;
}

Target Sweep::withSubgroups(const Subgroups& subgroups) const {
    Target target = native_;
    target.traits.isCpu = false;
    target.traits.vectorWidth = 4;
    target.traits.largestGroup = std::min(target.traits.largestGroup, native_.traits.isCpu ? 256 : 1024);
    target.traits.subgroups = subgroups;
    target.traits.hasMatrixUnits = false;
    return target;
}

void Sweep::run(const Family& family, const Defines& tunables, const std::vector<Job>& jobs, Target& target,
                float inputScale) {
    for (const Job& job : jobs) {
        if (!family.propose(job, target.traits).empty())
            visit_({job, {{tunables}, &family}, target, inputScale});
        else if (native_.traits.isCpu)
            fail(family.name + " refuses " + describe(job));
    }
}

void Sweep::runOffered(const std::vector<Job>& jobs, Target& target, const Filter& accepts) {
    for (const Job& job : jobs) {
        int tried = 0;
        for (const Configuration& configuration : configurationsFor(job, target.traits)) {
            if (!accepts || accepts(configuration)) {
                visit_({job, configuration, target});
                ++tried;
            }
        }
        if (tried == 0)
            fail("nothing is offered for " + describe(job));
    }
}

std::vector<SweepCase> sweepCases() {
    std::vector<SweepCase> all;
    for (const auto& cases :
         {convolutionCases(), operationCases(), rarerOperationCases(), recurrentCases(), laneCases()})
        all.insert(all.end(), cases.begin(), cases.end());
    return all;
}

Defines tiled(int tileRows, int tileColumns, int threadRows, int threadColumns, int step, int split) {
    return {{"TILE_ROWS", tileRows},           {"TILE_COLUMNS", tileColumns}, {"THREAD_ROWS", threadRows},
            {"THREAD_COLUMNS", threadColumns}, {"DEPTH_STEP", step},          {"DEPTH_SPLIT", split}};
}

Defines matrix(int rowFragments, int columnBlocks, int rowSubgroups, int columnSubgroups, int split, int stages) {
    return {{"ROW_FRAGMENTS", rowFragments},       {"COLUMN_BLOCKS", columnBlocks}, {"ROW_SUBGROUPS", rowSubgroups},
            {"COLUMN_SUBGROUPS", columnSubgroups}, {"DEPTH_SPLIT", split},          {"STAGES", stages}};
}

Defines resident(int split, int keptRows) {
    return {{"DEPTH_SPLIT", split}, {"KEPT_ROWS", keptRows}};
}

Defines direct(int rows, int vectors, const Target& target) {
    return {{"ROWS", rows}, {"VECTORS", vectors}, {"VECTOR", target.traits.vectorWidth}};
}

} // namespace cv::ocl4dnn_ext::test
