#include "fewest_programs.hpp"

#include <algorithm>
#include <limits>

namespace cv::ocl4dnn_ext {
namespace {

using Programs = std::set<std::string>;

// The jobs that none of the programs can run, and the time of the others.
std::pair<int, double> costWith(const std::vector<ProgramTimes>& jobs, const Programs& programs) {
    constexpr double never = std::numeric_limits<double>::infinity();
    std::pair<int, double> cost{0, 0};
    for (const ProgramTimes& job : jobs) {
        double least = never;
        for (const std::string& program : programs)
            if (const auto time = job.find(program); time != job.end())
                least = std::min(least, time->second);
        if (least == never)
            ++cost.first;
        else
            cost.second += least;
    }
    return cost;
}

// The cheapest set that differs from `chosen` in one of `changeable`.
Programs bestChange(const std::vector<ProgramTimes>& jobs, const Programs& chosen, const Programs& changeable) {
    Programs best;
    std::pair<int, double> lowest{std::numeric_limits<int>::max(), 0};
    for (const std::string& program : changeable) {
        Programs changed = chosen;
        if (changed.erase(program) == 0)
            changed.insert(program);
        if (const std::pair<int, double> cost = costWith(jobs, changed); cost < lowest) {
            lowest = cost;
            best = std::move(changed);
        }
    }
    return best;
}

} // namespace

// Greedy both ways: the first programs to be added serve many jobs passably, and later ones may make them needless.
Programs fewestPrograms(const std::vector<ProgramTimes>& jobs, double slack) {
    Programs others;
    for (const ProgramTimes& job : jobs)
        for (const auto& [program, time] : job)
            others.insert(program);
    const std::pair<int, double> limit{0, slack * costWith(jobs, others).second};

    Programs chosen;
    while (costWith(jobs, chosen) > limit) {
        chosen = bestChange(jobs, chosen, others);
        for (const std::string& program : chosen)
            others.erase(program);
    }
    while (!chosen.empty()) {
        Programs fewer = bestChange(jobs, chosen, chosen);
        if (costWith(jobs, fewer) > limit)
            break;
        chosen = std::move(fewer);
    }
    return chosen;
}

} // namespace cv::ocl4dnn_ext
