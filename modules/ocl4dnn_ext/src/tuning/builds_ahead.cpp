#include "builds_ahead.hpp"

#include "common/side_by_side.hpp"

namespace cv::ocl4dnn_ext {

BuildsAhead::BuildsAhead(std::vector<std::vector<ProgramSource>> sets, Target& target) {
    built_.reserve(sets.size());
    const auto policy = sets.size() > 1 ? std::launch::async | std::launch::deferred : std::launch::deferred;
    building_ = std::async(policy, [this, sets = std::move(sets), &target] {
        sideBySide(sets.size(), 1, [&](size_t index) {
            try {
                for (const ProgramSource& program : sets[index])
                    target.device.makeKernel(program, target.programs, 1, {});
            } catch (const std::exception&) { // NOLINT(bugprone-empty-catch): as nextBuilt() says.
            }
            const std::lock_guard lock(mutex_);
            built_.push_back(index);
            hasBuilt_.notify_one();
        });
    });
}

size_t BuildsAhead::nextBuilt() {
    if (building_.wait_for(std::chrono::seconds(0)) == std::future_status::deferred)
        building_.wait();
    std::unique_lock lock(mutex_);
    hasBuilt_.wait(lock, [&] { return given_ < built_.size(); });
    return built_[given_++];
}

} // namespace cv::ocl4dnn_ext
