#pragma once

#include "compiler/target.hpp"

#include <condition_variable>
#include <future>
#include <mutex>

namespace cv::ocl4dnn_ext {

// Builds programs on other threads. A GPU's compiler can work on several at once, at least in part, and it finishes
// them in an order of its own.
class BuildsAhead {
public:
    BuildsAhead(std::vector<std::vector<ProgramSource>> sets, Target& target);

    // Waits for a set that no call has given yet, and gives its index. Whoever needs a program that failed to build
    // finds that out by building it again.
    size_t nextBuilt();

private:
    enum class State : std::uint8_t { Building, Built, Given };

    void build(const std::vector<std::vector<ProgramSource>>& sets, Target& target);

    std::mutex mutex_;
    std::condition_variable hasBuilt_;
    std::vector<State> states_;
    std::future<void> building_; // last, since its end waits for the threads
};

} // namespace cv::ocl4dnn_ext
