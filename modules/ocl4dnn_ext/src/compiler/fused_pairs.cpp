#include "fused_pairs.hpp"

#include "bundled_selection.hpp"
#include "chain_selection.hpp"
#include "cost_model.hpp"
#include "verdicts.hpp"

#include <algorithm>
#include <numeric>

namespace cv::ocl4dnn_ext {
namespace {

struct Pair {
    size_t producer = 0; // indices of jobs
    size_t consumer = 0;
    Job fused;
};

struct Ranking {
    Choice choice;
    std::optional<double> asStage; // microseconds
};

bool isSameView(const Operand& a, const Operand& b) {
    return a.storage == b.storage && a.offset == b.offset && a.shape == b.shape && a.strides == b.strides;
}

std::vector<Pair> findPairs(const Schedule& schedule, const Target& target) {
    // A CPU has no launch to save, and its kernels cannot fuse them.
    if (target.traits.isCpu)
        return {};
    const std::vector<Job>& jobs = schedule.jobs;
    std::vector<std::vector<size_t>> users(schedule.storages.size());
    for (size_t job = 0; job < jobs.size(); ++job)
        jobs[job].forEachOperand(
            [&](const Operand& operand, bool /*isOutput*/) { users[operand.storage].push_back(job); });

    std::vector<Pair> pairs;
    for (size_t job = 0; job < jobs.size(); ++job) {
        const Job& producer = jobs[job];
        const Operand& between = producer.task().outputs[0];
        const std::vector<size_t>& both = users[between.storage];
        if (schedule.storages[between.storage].role != Storage::Role::Intermediate || both.size() != 2)
            continue;
        const Job& consumer = jobs[both[1]];
        if (producer.tasks.size() + consumer.tasks.size() > 2 || producer.task().outputs.size() > 1 ||
            !isSameView(between, consumer.task().inputs[0]))
            continue;
        std::optional<Task> task = consumer.task().definition().fused(producer.task(), consumer.task());
        if (!task)
            task = producer.task().definition().fused(producer.task(), consumer.task());
        if (task) {
            Job fused{{std::move(*task)}, producer.layers};
            fused.layers.insert(fused.layers.end(), consumer.layers.begin(), consumer.layers.end());
            pairs.push_back({job, both[1], std::move(fused)});
        }
    }
    return pairs;
}

bool isQuickerFused(const Pair& pair, const Ranking& ofPair, const std::vector<Ranking>& ofJobs,
                    const Schedule& schedule, const Target& target, const Precedents& precedents) {
    const Job& consumer = schedule.jobs[pair.consumer];
    if (const auto fuses = bundleFuses(pair.fused, schedule.jobs[pair.producer], consumer, target))
        return *fuses;
    const Configuration& fused = *ofPair.choice.first();
    const Configuration& first = *ofJobs[pair.producer].choice.first();
    const Configuration& second = *ofJobs[pair.consumer].choice.first();
    const DeviceTraits& traits = target.traits;
    const std::optional<double> firstStage = ofJobs[pair.producer].asStage;
    const std::optional<double> secondStage = ofJobs[pair.consumer].asStage;
    if (firstStage && secondStage) {
        // A launch would cut the chain in two. As a stage, a program that is slow to build must gain more than a
        // little.
        const double together = ofPair.asStage.value_or(fused.microseconds + stageMicroseconds(traits));
        if (together + stageMicroseconds(traits) / 2 >= *firstStage + *secondStage)
            return false;
    } else if (fused.microseconds >= first.microseconds + second.microseconds + queueingMicroseconds(traits)) {
        return false;
    }
    const Recipe& recipe = fused.outline(pair.fused, target.traits);
    const Recipe& producing = first.outline(schedule.jobs[pair.producer], traits);
    const Recipe& consuming = second.outline(consumer, traits);
    const Recipe& withMostWeights = producing.dataBytes() > consuming.dataBytes() ? producing : consuming;
    if (precedents.lacksWeightsOf(recipe) && !precedents.lacksWeightsOf(withMostWeights))
        return false;
    // Few kernels can fuse, so a driver that breaks one is better served by the pair.
    const std::optional<Verdict> verdict = storedVerdict(pair.fused, recipe, target);
    return !verdict || verdict->passed;
}

// A job may be the consumer of one pair and the producer of another. The first has it, unless a bundle fused the other.
bool yieldsItsConsumer(const Pair& pair, const std::vector<Pair>& pairs, const Schedule& schedule,
                       const Target& target) {
    return std::any_of(pairs.begin(), pairs.end(), [&](const Pair& next) {
        return next.producer == pair.consumer &&
               bundleFuses(next.fused, schedule.jobs[next.producer], schedule.jobs[next.consumer], target)
                   .value_or(false);
    });
}

} // namespace

std::vector<Choice> fuseAndRank(Schedule& schedule, const Target& target, const Precedents& precedents) {
    std::vector<Job>& jobs = schedule.jobs;
    std::vector<Pair> pairs = findPairs(schedule, target);
    std::vector<Ranking> rankings(jobs.size() + pairs.size());
    // Those with several tasks take longest, so they start first.
    std::vector<size_t> order(rankings.size());
    std::iota(order.begin(), order.end(), 0);
    std::partition(order.begin(), order.begin() + jobs.size(), [&](size_t job) { return jobs[job].tasks.size() > 1; });
    constexpr size_t fewestForAThread = 4;
    target.crew->forEach(order.size(), fewestForAThread, [&](size_t turn) {
        const size_t index = order[turn];
        const Job& job = index < jobs.size() ? jobs[index] : pairs[index - jobs.size()].fused;
        Choice choice = rankConfigurations(job, target, precedents);
        // A first size needs the rest, to share programs.
        if (!precedents.configurations.empty())
            keepContenders(job, choice, target);
        // The self-check will ask for it, and its files can be read while other jobs are ranked.
        if (const Configuration* first = choice.first(); first && index < jobs.size())
            storedVerdict(job, first->outline(job, target.traits), target);
        rankings[index].asStage = microsecondsAsStage(job, choice, target.traits);
        rankings[index].choice = std::move(choice);
    });

    std::vector<bool> isFused(jobs.size());
    for (size_t index = 0; index < pairs.size(); ++index) {
        Pair& pair = pairs[index];
        Ranking& ranking = rankings[jobs.size() + index];
        if (isFused[pair.producer] || yieldsItsConsumer(pair, pairs, schedule, target) ||
            !isQuickerFused(pair, ranking, rankings, schedule, target, precedents))
            continue;
        schedule.storages[jobs[pair.producer].task().outputs[0].storage].elements = 0;
        jobs[pair.producer].tasks.clear();
        isFused[pair.consumer] = true;
        jobs[pair.consumer] = std::move(pair.fused);
        rankings[pair.consumer] = std::move(ranking);
    }
    std::vector<Choice> choices;
    for (size_t job = 0; job < jobs.size(); ++job)
        if (!jobs[job].tasks.empty())
            choices.push_back(std::move(rankings[job].choice));
    jobs.erase(std::remove_if(jobs.begin(), jobs.end(), [](const Job& job) { return job.tasks.empty(); }), jobs.end());
    return choices;
}

std::vector<Job> jobsToTune(const Schedule& schedule, const Target& target) {
    std::vector<Job> jobs = schedule.jobs;
    for (Pair& pair : findPairs(schedule, target))
        jobs.push_back(std::move(pair.fused));
    return jobs;
}

} // namespace cv::ocl4dnn_ext
