#pragma once

#include <algorithm>
#include <future>
#include <vector>

namespace cv::ocl4dnn_ext {

// Work on other threads, which must end before its owner does.
class Errands {
public:
    Errands() = default;
    Errands(const Errands&) = default;
    Errands& operator=(const Errands&) = delete;
    ~Errands() {
        for (const std::shared_future<void>& errand : running_)
            errand.wait();
    }

    static bool hasEnded(const std::shared_future<void>& errand) {
        return errand.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
    }

    void add(const std::shared_future<void>& errand) {
        running_.erase(std::remove_if(running_.begin(), running_.end(), hasEnded), running_.end());
        running_.push_back(errand);
    }

private:
    std::vector<std::shared_future<void>> running_;
};

// A Net may be left undestroyed, and a driver must not be at work while its statics are destroyed. A thread's own
// objects go before those.
inline void awaitBeforeExit(const std::shared_future<void>& errand) {
    thread_local Errands beforeExit;
    beforeExit.add(errand);
}

} // namespace cv::ocl4dnn_ext
