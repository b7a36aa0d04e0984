#include "builds_ahead.hpp"

#include "common/crew.hpp"

namespace cv::ocl4dnn_ext {

BuildsAhead::BuildsAhead(std::vector<std::vector<ProgramSource>> sets, Target& target) : states_(sets.size()) {
    const auto policy = sets.size() > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
    building_ = std::async(policy, [this, sets = std::move(sets), &target] { build(sets, target); });
}

void BuildsAhead::build(const std::vector<std::vector<ProgramSource>>& sets, Target& target) {
    const auto release = [&](size_t first, size_t end) {
        const std::lock_guard lock(mutex_);
        std::replace(states_.begin() + first, states_.begin() + end, State::Building, State::Built);
        hasBuilt_.notify_one();
    };
    try {
        Crew().forEach(sets.size(), 1, [&](size_t index) {
            for (const ProgramSource& program : sets[index])
                target.device.makeKernel(program, target.programs, 1, {});
            release(index, index + 1);
        });
    } catch (const std::exception&) {
        release(0, sets.size());
    }
}

size_t BuildsAhead::nextBuilt() {
    if (building_.wait_for(std::chrono::seconds(0)) == std::future_status::deferred)
        building_.wait();
    std::unique_lock lock(mutex_);
    auto built = states_.end();
    hasBuilt_.wait(lock,
                   [&] { return (built = std::find(states_.begin(), states_.end(), State::Built)) != states_.end(); });
    *built = State::Given;
    return built - states_.begin();
}

} // namespace cv::ocl4dnn_ext
