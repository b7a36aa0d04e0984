#include "tuner.hpp"

#include "compiler/chain_selection.hpp"
#include "compiler/cost_model.hpp"
#include "compiler/fewest_programs.hpp"
#include "compiler/verdicts.hpp"
#include "store/migration.hpp"
#include "test_bench.hpp"

#include <algorithm>
#include <chrono>
#include <cmath>
#include <map>

namespace cv::ocl4dnn_ext {
namespace {

using Clock = std::chrono::steady_clock;

// How far down its list each job gets in each round, so that a short budget still reaches them all.
constexpr size_t breadths[] = {4, 10, 20, 36};

struct Search {
    const Job* job = nullptr;
    int repeats = 1;
    std::vector<Configuration> candidates;
    std::map<std::string, double> times;                // by configuration; infinite if it failed
    std::map<std::string, const Configuration*> passed; // the quickest for each set of programs
    const Configuration* best = nullptr;

    double bestTime() const { return best ? times.at(best->text()) : candidates.front().microseconds; }
};

// The present choice, then each family's favourite, then the rest as the cost model ranks them.
std::vector<Configuration> promisingConfigurations(const Job& job, const Target& target) {
    constexpr double hopeless = 4;
    const std::vector<Configuration> ranked = rankConfigurations(job, target).configurations;
    double lowest = lastResort;
    for (const Configuration& each : ranked)
        if (each.origin == Origin::CostModel)
            lowest = std::min(lowest, each.microseconds);

    std::vector<Configuration> leaders;
    std::vector<Configuration> others;
    std::set<std::string> seen;
    std::set<const Family*> families;
    for (const Configuration& each : ranked) {
        const bool isTuned = each.origin != Origin::CostModel;
        if ((isTuned || each.microseconds < hopeless * lowest) && seen.insert(each.text()).second)
            (isTuned || families.insert(each.family).second ? leaders : others).push_back(each);
    }
    leaders.insert(leaders.end(), others.begin(), others.end());
    return leaders;
}

class Tuner {
public:
    Tuner(const std::vector<Job>& jobs, Target& target, double seconds, const TuningProgress& progress)
        : target_(target), seconds_(seconds), progress_(progress) {
        std::map<std::string, size_t> known;
        for (const Job& job : jobs) {
            if (const auto same = known.find(describe(job)); same != known.end()) {
                ++searches_[same->second].repeats;
            } else if (std::vector<Configuration> candidates = promisingConfigurations(job, target);
                       !candidates.empty()) {
                known[describe(job)] = searches_.size();
                planned_ += std::min(candidates.size(), *std::rbegin(breadths));
                searches_.push_back({&job, 1, std::move(candidates)});
            }
        }
    }

    void run(const JobsInUse& jobsInUse) {
        for (const size_t breadth : breadths) {
            std::stable_sort(searches_.begin(), searches_.end(), [](const Search& a, const Search& b) {
                return a.repeats * a.bestTime() > b.repeats * b.bestTime();
            });
            for (Search& search : searches_)
                advance(search, breadth);
        }
        for (Search& search : searches_)
            advance(search, 0);
        // Sharing changes the times, which may change what is fused.
        for (int round = 0; round < 3; ++round)
            shareBetween(jobsInUse());
        if (progress_ && !isStopped_)
            progress_(1, "");
    }

private:
    bool mayContinue(const Job& job) {
        const double elapsed = std::chrono::duration<double>(Clock::now() - start_).count() / seconds_;
        const double fraction = std::max(elapsed, static_cast<double>(tried_) / static_cast<double>(planned_));
        if (progress_ && !isStopped_ && elapsed < 1)
            isStopped_ = !progress_(std::min(fraction, 0.99), job.layers.empty() ? "" : job.layers.front());
        return !isStopped_ && elapsed < 1;
    }

    bool winsElsewhere(const std::string& text) const {
        return std::any_of(searches_.begin(), searches_.end(),
                           [&](const Search& other) { return other.best && other.best->text() == text; });
    }

    // Another job's winner is built already, so it is tried however far down the list it stands.
    void advance(Search& search, size_t breadth) {
        std::optional<TestBench> bench;
        for (size_t index = 0; index < search.candidates.size(); ++index) {
            const Configuration& candidate = search.candidates[index];
            const std::string text = candidate.text();
            if (search.times.count(text) != 0 || (index >= breadth && !winsElsewhere(text)))
                continue;
            if (!mayContinue(*search.job))
                return;
            ++tried_;
            search.times[text] = measure(search, candidate, bench);
            if (!std::isfinite(search.times[text]))
                continue;
            const Configuration*& rival = search.passed[programsOf(candidate.recipe(*search.job, target_.traits))];
            if (!rival || costOf(search, candidate) < costOf(search, *rival))
                rival = &candidate;
            if (!search.best || costOf(search, candidate) < costOf(search, *search.best))
                choose(search, candidate);
        }
    }

    double measure(const Search& search, const Configuration& candidate, std::optional<TestBench>& bench) {
        const Job& job = *search.job;
        const Recipe recipe = candidate.recipe(job, target_.traits);
        const std::optional<Verdict> known = storedVerdict(job, recipe, target_);
        if (known && !known->passed)
            return infinity;
        try {
            const Verdict verdict = (bench ? *bench : bench.emplace(job, target_)).check(candidate);
            if (!verdict.passed && search.best)
                storeVerdict(job, candidate, verdict, target_);
            else if (!verdict.passed && known)
                forgetPasses(recipe, target_);
            return verdict.passed ? timeOf(search, candidate, *bench) : infinity;
        } catch (const DeviceError& error) {
            if (!error.lacksMemory())
                throw;
            return infinity;
        }
    }

    // A stage has fewer work-items at once than a launch, and so favours other configurations. Its time is given as
    // that of a launch, so that all times compare.
    double timeOf(const Search& search, const Configuration& candidate, TestBench& bench) const {
        constexpr double worthAChain = 1.4;
        const DeviceTraits& traits = target_.traits;
        const double launched = bench.microseconds();
        if ((search.best && launched > worthAChain * costOf(search, *search.best)) ||
            !isChainable(*search.job, candidate, traits))
            return launched;
        const std::optional<double> chained = bench.microsecondsInChain();
        return chained ? *chained - stageSurcharge(traits) : launched;
    }

    // What cannot join a chain also costs the frame a launch.
    double costOf(const Search& search, const Configuration& tried) const {
        const DeviceTraits& traits = target_.traits;
        return search.times.at(tried.text()) +
               (isChainable(*search.job, tried, traits) ? 0 : chainingMicroseconds(traits));
    }

    void choose(Search& search, const Configuration& winner) {
        search.best = &winner;
        const std::string source = sourceOfVersion(winner.family->version);
        target_.configurations.store(target_.tuningKeyOf(*search.job), {winner.text(), source, search.bestTime()});
    }

    void shareBetween(const std::vector<Job>& jobs) {
        constexpr double slack = 1.03;
        std::set<std::string> inUse;
        for (const Job& job : jobs)
            inUse.insert(describe(job));
        std::vector<Search*> sharing;
        std::vector<ProgramTimes> times;
        for (Search& search : searches_) {
            if (!search.best || inUse.count(describe(*search.job)) == 0)
                continue;
            sharing.push_back(&search);
            times.emplace_back();
            for (const auto& [programs, configuration] : search.passed)
                times.back().emplace_back(programs, search.repeats * costOf(search, *configuration));
        }
        const std::vector<size_t> best = fewestPrograms(times, slack);
        for (size_t index = 0; index < sharing.size(); ++index)
            choose(*sharing[index], *sharing[index]->passed.at(times[index].at(best[index]).first));
    }

    Target& target_;
    double seconds_;
    const TuningProgress& progress_;
    Clock::time_point start_ = Clock::now();
    std::vector<Search> searches_;
    size_t planned_ = 0;
    size_t tried_ = 0;
    bool isStopped_ = false;
};

} // namespace

void tune(const std::vector<Job>& jobs, Target& target, double seconds, const TuningProgress& progress,
          const JobsInUse& jobsInUse) {
    Tuner(jobs, target, seconds, progress).run(jobsInUse);
}

} // namespace cv::ocl4dnn_ext
