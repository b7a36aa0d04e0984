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

Footprint footprintOf(const Schedule& schedule, const std::vector<Shortlist>& shortlists, const DeviceTraits& traits) {
    Footprint footprint;
    std::vector<size_t> scratchBytes(schedule.jobs.size());
    for (size_t job = 0; job < shortlists.size(); ++job) {
        if (shortlists[job].candidates.empty())
            continue;
        const Recipe recipe = shortlists[job].candidates.front().configuration.recipe(schedule.jobs[job], traits);
        scratchBytes[job] = recipe.scratchBytes;
        footprint.dataBytes += recipe.dataBytes();
    }
    footprint.arenaBytes = planMemory(schedule, scratchBytes).arenaBytes;
    return footprint;
}

// Winograd's kernels are those that trade memory for time.
void dropHungryConvolutions(const Job& job, Shortlist& shortlist, const DeviceTraits& traits) {
    if (!job.as<Convolution>() || shortlist.candidates.empty())
        return;
    const auto isHungry = [&](const Candidate& candidate) {
        return candidate.configuration.recipe(job, traits).scratchBytes > 0;
    };
    std::vector<Candidate>& candidates = shortlist.candidates;
    if (isHungry(candidates.front()))
        shortlist.notes.push_back("the device lacks the memory for '" + candidates.front().configuration.text() + "'");
    candidates.erase(std::remove_if(candidates.begin(), candidates.end(), isHungry), candidates.end());
}

// Other tiles pad the weights and the grid less. At such sizes a last resort would never finish.
void dropTooLarge(const Job& job, Shortlist& shortlist, const Target& target) {
    const auto faultOf = [&](const Candidate& candidate) {
        return whyTooLarge(candidate.configuration.recipe(job, target.traits), target);
    };
    std::vector<Candidate>& candidates = shortlist.candidates;
    const std::string fault = candidates.empty() ? "" : faultOf(candidates.front());
    if (fault.empty())
        return;
    shortlist.notes.push_back("'" + candidates.front().configuration.text() + "' is too large for the device");
    const auto isUnfit = [&](const Candidate& candidate) {
        return candidate.configuration.microseconds >= lastResort || !faultOf(candidate).empty();
    };
    candidates.erase(std::remove_if(candidates.begin(), candidates.end(), isUnfit), candidates.end());
    if (candidates.empty())
        fail((job.layers.empty() ? "a copy" : "layer '" + job.layers.front() + "'") + " is too large: " + fault);
}

} // namespace

void requireRoomFor(const Schedule& schedule, const Target& target) {
    require(footprintOf(schedule, {}, target.traits), target);
}

void fitToDevice(const Schedule& schedule, std::vector<Shortlist>& shortlists, const Target& target) {
    for (size_t job = 0; job < shortlists.size(); ++job)
        dropTooLarge(schedule.jobs[job], shortlists[job], target);
    if (footprintOf(schedule, shortlists, target.traits).fitsOn(target))
        return;
    for (size_t job = 0; job < shortlists.size(); ++job) {
        dropHungryConvolutions(schedule.jobs[job], shortlists[job], target.traits);
        dropTooLarge(schedule.jobs[job], shortlists[job], target);
    }
    require(footprintOf(schedule, shortlists, target.traits), target);
}

} // namespace cv::ocl4dnn_ext
