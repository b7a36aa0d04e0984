#include "footprint.hpp"

#include "common/error.hpp"
#include "limits.hpp"
#include "memory_plan.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext {
namespace {

// The driver and the self-check need some memory too.
size_t usableBytes(const Target& target) {
    return target.traits.memoryBytes / 10 * 9;
}

struct Footprint {
    size_t arenaBytes = 0;
    size_t dataBytes = 0;

    bool fitsOn(const Target& target) const {
        return arenaBytes <= target.arenaLimit() && arenaBytes + dataBytes <= usableBytes(target);
    }
};

void require(const Footprint& footprint, const Target& target) {
    const std::string& device = target.device.identity().name;
    if (footprint.dataBytes > usableBytes(target))
        fail("the weights need " + megabytes(footprint.dataBytes) + ", but " + device + " can spare " +
             megabytes(usableBytes(target)) + ". Use a smaller network or another device");
    if (!footprint.fitsOn(target))
        fail("this input needs " + megabytes(footprint.arenaBytes) + " in one allocation and " +
             megabytes(footprint.arenaBytes + footprint.dataBytes) + " in all, but " + device + " allows " +
             megabytes(target.arenaLimit()) + " and has " + megabytes(target.traits.memoryBytes) +
             ". Use a smaller input or batch");
}

Footprint footprintOf(const Schedule& schedule, const std::vector<Choice>& choices, const DeviceTraits& traits) {
    Footprint footprint;
    std::vector<size_t> scratchBytes(schedule.jobs.size());
    for (size_t job = 0; job < choices.size(); ++job) {
        if (!choices[job].first())
            continue;
        const Recipe& recipe = choices[job].first()->outline(schedule.jobs[job], traits);
        scratchBytes[job] = recipe.scratchBytes;
        footprint.dataBytes += recipe.dataBytes();
    }
    footprint.arenaBytes = planMemory(schedule, scratchBytes).arenaBytes;
    return footprint;
}

// Some kernels, such as Winograd's, trade scratch for time.
void dropHungry(const Job& job, Choice& choice, const DeviceTraits& traits) {
    const auto isHungry = [&](const Configuration& each) { return each.recipe(job, traits).scratchBytes > 0; };
    std::vector<Configuration>& ranked = choice.configurations;
    if (std::all_of(ranked.begin(), ranked.end(), isHungry))
        return;
    if (isHungry(ranked.front()))
        choice.fallbackReasons.push_back("the device lacks the memory for '" + ranked.front().text() + "'");
    ranked.erase(std::remove_if(ranked.begin(), ranked.end(), isHungry), ranked.end());
}

// Puts the best kernel that needs no scratch first, if there is one. A family's kernels are alike in that.
void favourFrugal(const Job& job, Choice& choice, const DeviceTraits& traits) {
    std::set<const Family*> hungry;
    std::vector<Configuration>& ranked = choice.configurations;
    for (auto each = ranked.begin(); each != ranked.end() && each->microseconds < lastResort; ++each) {
        if (hungry.insert(each->family).second && each->outline(job, traits).scratchBytes == 0)
            return choice.putFirst(each - ranked.begin());
    }
}

// Other tiles pad the weights and the grid less. At such sizes a last resort would never finish.
void dropTooLarge(const Job& job, Choice& choice, const Target& target) {
    const auto faultOf = [&](const Configuration& each) {
        return whyTooLarge(each.outline(job, target.traits), target);
    };
    std::vector<Configuration>& ranked = choice.configurations;
    const std::string fault = ranked.empty() ? "" : faultOf(ranked.front());
    if (fault.empty())
        return;
    choice.fallbackReasons.push_back("'" + ranked.front().text() + "' is too large for the device");
    const auto isUnfit = [&](const Configuration& each) {
        return each.microseconds >= lastResort || !faultOf(each).empty();
    };
    ranked.erase(std::remove_if(ranked.begin(), ranked.end(), isUnfit), ranked.end());
    if (ranked.empty())
        fail((job.layers.empty() ? "a copy" : "layer '" + job.layers.front() + "'") + " is too large: " + fault);
}

} // namespace

void requireRoomFor(const Schedule& schedule, const Target& target) {
    require(footprintOf(schedule, {}, target.traits), target);
}

void fitToDevice(const Schedule& schedule, std::vector<Choice>& choices, const Target& target) {
    for (size_t job = 0; job < choices.size(); ++job) {
        if (target.sparesMemory && !target.bundle)
            favourFrugal(schedule.jobs[job], choices[job], target.traits);
        dropTooLarge(schedule.jobs[job], choices[job], target);
    }
    if (footprintOf(schedule, choices, target.traits).fitsOn(target))
        return;
    for (size_t job = 0; job < choices.size(); ++job) {
        dropHungry(schedule.jobs[job], choices[job], target.traits);
        dropTooLarge(schedule.jobs[job], choices[job], target);
    }
    require(footprintOf(schedule, choices, target.traits), target);
}

} // namespace cv::ocl4dnn_ext
