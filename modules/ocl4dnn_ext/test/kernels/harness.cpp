#include "harness.hpp"

#include "device/device_choice.hpp"

#include <iostream>

namespace cv::ocl4dnn_ext::test {
namespace {

void expectPasses(const Trial& trial) {
    EXPECT_EQ(trial.run(), "") << trial.text();
}

} // namespace

Sweep& testSweep() {
    static Sweep sweep = [] {
        Device& device = chooseDevice("");
        std::cout << "Device: " << device.identity().name << ", driver " << device.identity().driver << '\n';
        return Sweep(Target(device, allFamilies(), "", true), expectPasses);
    }();
    return sweep;
}

Target& native() {
    return testSweep().native();
}

Target& asGpu() {
    return testSweep().asGpu();
}

Target withSubgroups(const Subgroups& subgroups) {
    return testSweep().withSubgroups(subgroups);
}

const Family& family(const std::string& name) {
    return testSweep().family(name);
}

void sweep(const std::string& family, const Defines& tunables, const std::vector<Job>& jobs, Target& target) {
    testSweep().run(family, tunables, jobs, target);
}

void sweepOffered(const std::vector<Job>& jobs, Target& target, const Sweep::Filter& accepts) {
    testSweep().runOffered(jobs, target, accepts);
}

void expectRight(const Job& job, const Configuration& configuration, Target& target, float inputScale) {
    expectPasses({job, configuration, target, inputScale});
}

} // namespace cv::ocl4dnn_ext::test
