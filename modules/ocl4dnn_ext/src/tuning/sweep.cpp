#include "sweep.hpp"

#include "common/error.hpp"
#include "device/matrix_units.hpp"
#include "range_check.hpp"
#include "test_bench.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext::test {

std::string Trial::run() const {
    TestBench bench(job, target, {1 << 20, inputScale});
    const Verdict verdict = bench.check(configuration);
    return verdict.passed ? checkRanges(job, configuration, target).reason : verdict.reason;
}

std::string Trial::text() const {
    const Subgroups& subgroups = target.traits.subgroups;
    return "'" + configuration.text() + "' on " + describe(job) +
           (subgroups ? " with " + definesFor(subgroups).text() : "");
}

Sweep::Sweep(const Target& target, Visitor visitor)
    : native_(target), asGpu_(target.traits.isCpu ? withEmulated(MatrixKind::Ampere) : target),
      visit_(std::move(visitor)) {}

Target Sweep::withSubgroups(const Subgroups& subgroups) const {
    Target target = native_;
    target.traits.isCpu = false;
    target.traits.vectorWidth = 4;
    target.traits.largestGroup = std::min(target.traits.largestGroup, native_.traits.isCpu ? 256 : 1024);
    target.traits.subgroups = subgroups;
    target.traits.hasMatrixUnits = target.traits.hasWarpgroups = false;
    return target;
}

Target Sweep::withEmulated(MatrixKind kind) const {
    Target target = withSubgroups({SubgroupVariant::Emulated, 32});
    target.traits.matrixInstruction = matrixInstruction(kind);
    target.traits.hasMatrixUnits = true;
    target.traits.hasWarpgroups = kind == MatrixKind::Ampere;
    return target;
}

const Family& Sweep::family(const std::string& name) const {
    for (const auto& [definition, families] : native_.families)
        for (const Family& each : families)
            if (each.name == name)
                return each;
    fail("no family is named " + name);
}

void Sweep::run(const std::string& family, const Defines& tunables, const std::vector<Job>& jobs, Target& target,
                float inputScale) {
    const Family& named = this->family(family);
    for (const Job& job : jobs) {
        if (!named.offer(job, target.traits).empty())
            visit_({job, {tunables, 0, &named}, target, inputScale});
        else if (native_.traits.isCpu)
            fail(family + " refuses " + describe(job));
    }
}

void Sweep::runOffered(const std::vector<Job>& jobs, Target& target, const Filter& accepts) {
    for (const Job& job : jobs) {
        int tried = 0;
        for (const Configuration& configuration : target.configurationsFor(job)) {
            if (!accepts || accepts(configuration)) {
                visit_({job, configuration, target});
                ++tried;
            }
        }
        if (tried == 0)
            fail("nothing is offered for " + describe(job));
    }
}

bool isQuick(const Configuration& configuration) {
    return configuration.microseconds < lastResort;
}

bool isPlain(const Configuration& configuration) {
    return configuration.tunables["LANES"] == 0;
}

bool isPlainAndQuick(const Configuration& configuration) {
    return isPlain(configuration) && isQuick(configuration);
}

Defines subgroupTeam(const Target& target) {
    return {{"TEAM", target.traits.subgroups.width}, {"LANES", target.traits.subgroups.width}};
}

} // namespace cv::ocl4dnn_ext::test
