#include "sweep.hpp"

#include "device/device_choice.hpp"

#include <algorithm>
#include <iostream>

namespace cv::ocl4dnn_ext::test {

Target& native() {
    static Target target = [] {
        Device& device = chooseDevice("");
        std::cout << "Device: " << device.identity().name << ", driver " << device.identity().driver << '\n';
        return Target(device, "", true);
    }();
    return target;
}

Target withLanes(const Lanes& lanes) {
    Target target = native();
    target.traits.isCpu = false;
    target.traits.vectorWidth = 4;
    target.traits.largestGroup = std::min(target.traits.largestGroup, native().traits.isCpu ? 256 : 1024);
    target.traits.lanes = lanes;
    target.traits.hasMatrixUnits = false;
    return target;
}

Target& asGpu() {
    static Target target = [] {
        Target gpu =
            withLanes(native().traits.hasMatrixUnits ? native().traits.lanes : Lanes{LaneVariant::Emulated, 32});
        gpu.traits.hasMatrixUnits = true;
        return gpu;
    }();
    return target;
}

void expectRight(const Job& job, const Configuration& configuration, Target& target, float inputScale) {
    const Verdict verdict = TestBench(job, target, {1 << 20, inputScale}).check(configuration);
    EXPECT_TRUE(verdict.passed) << configuration.text() << "\non " << describe(job) << "\nwith "
                                << definesFor(target.traits.lanes).text() << ": " << verdict.reason;
}

void sweep(const Family& family, const Defines& tunables, const std::vector<Job>& jobs, Target& target) {
    for (const Job& job : jobs) {
        ASSERT_FALSE(family.propose(job, target.traits).empty()) << family.name << " refuses " << describe(job);
        expectRight(job, {{tunables}, &family}, target);
    }
}

void sweepOffered(const std::vector<Job>& jobs, Target& target,
                  const std::function<bool(const Configuration&)>& accepts) {
    for (const Job& job : jobs) {
        int tried = 0;
        for (const Configuration& configuration : configurationsFor(job, target.traits)) {
            if (!accepts || accepts(configuration)) {
                expectRight(job, configuration, target);
                ++tried;
            }
        }
        EXPECT_GT(tried, 0) << "nothing is offered for " << describe(job);
    }
}

Defines tiled(int tileRows, int tileColumns, int threadRows, int threadColumns, int step, int split) {
    return {{"TILE_ROWS", tileRows},           {"TILE_COLUMNS", tileColumns}, {"THREAD_ROWS", threadRows},
            {"THREAD_COLUMNS", threadColumns}, {"DEPTH_STEP", step},          {"DEPTH_SPLIT", split}};
}

Defines matrix(int rowFragments, int columnBlocks, int rowSubgroups, int columnSubgroups, int split, int stages) {
    return {{"ROW_FRAGMENTS", rowFragments},       {"COLUMN_BLOCKS", columnBlocks}, {"ROW_SUBGROUPS", rowSubgroups},
            {"COLUMN_SUBGROUPS", columnSubgroups}, {"DEPTH_SPLIT", split},          {"STAGES", stages}};
}

Defines direct(int rows, int vectors, const Target& target) {
    return {{"ROWS", rows}, {"VECTORS", vectors}, {"VECTOR", target.traits.vectorWidth}};
}

} // namespace cv::ocl4dnn_ext::test
