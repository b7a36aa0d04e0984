#include "fewest_programs.hpp"

#include <algorithm>
#include <limits>
#include <map>

namespace cv::ocl4dnn_ext {
namespace {

// The jobs that none of the chosen programs can run, and the time of the others.
using Cost = std::pair<int, double>;

class Selection {
public:
    explicit Selection(const std::vector<ProgramTimes>& jobs) {
        for (const ProgramTimes& job : jobs) {
            jobs_.emplace_back();
            for (const auto& [program, time] : job)
                jobs_.back().emplace_back(&isChosen_[program], time);
        }
    }

    void setAll(bool isChosen) {
        for (auto& each : isChosen_)
            each.second = isChosen;
    }

    Cost cost() const {
        constexpr double never = std::numeric_limits<double>::infinity();
        Cost total{0, 0};
        for (const auto& job : jobs_) {
            double least = job.empty() ? 0 : never;
            for (const auto& [isChosen, time] : job)
                least = *isChosen ? std::min(least, time) : least;
            if (least == never)
                ++total.first;
            else
                total.second += least;
        }
        return total;
    }

    // Adds or removes the one program that leaves the least cost, unless that is above `limit`.
    bool change(bool adds, Cost limit) {
        bool* best = nullptr;
        for (auto& [program, isChosen] : isChosen_) {
            if (isChosen == adds)
                continue;
            isChosen = adds;
            if (const Cost changed = cost(); best != nullptr ? changed < limit : changed <= limit) {
                limit = changed;
                best = &isChosen;
            }
            isChosen = !adds;
        }
        if (best)
            *best = adds;
        return best != nullptr;
    }

    std::vector<size_t> places() const {
        const auto isBetter = [](const auto& a, const auto& b) {
            return std::pair(!*a.first, a.second) < std::pair(!*b.first, b.second);
        };
        std::vector<size_t> best;
        for (const auto& job : jobs_)
            best.push_back(std::min_element(job.begin(), job.end(), isBetter) - job.begin());
        return best;
    }

private:
    std::map<std::string, bool> isChosen_;
    std::vector<std::vector<std::pair<const bool*, double>>> jobs_;
};

} // namespace

// Greedy both ways: the first programs to be added serve many jobs passably, and later ones may make them needless.
std::vector<size_t> fewestPrograms(const std::vector<ProgramTimes>& jobs, double slack) {
    Selection selection(jobs);
    selection.setAll(true);
    const Cost limit{0, slack * selection.cost().second};
    selection.setAll(false);
    while (selection.cost() > limit)
        selection.change(true, selection.cost());
    while (selection.change(false, limit)) {
    }
    return selection.places();
}

} // namespace cv::ocl4dnn_ext
