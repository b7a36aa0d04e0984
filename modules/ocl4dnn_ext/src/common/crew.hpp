// A few threads that help with a copy. One core cannot use a host's memory bandwidth, and a frame cannot wait for
// threads to start. They sleep between jobs.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <thread>
#include <vector>

namespace cv::ocl4dnn_ext {

class Crew {
public:
    // It must not throw.
    using Work = std::function<void(size_t piece)>;
    // Hears, on the caller's thread, that all pieces below this number are done. It must not throw.
    using Progress = std::function<void(size_t pieces)>;

    Crew() = default;
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;
    ~Crew();

    // Does each piece of a job that moves `bytes` in all. The caller works too, so a helper that is slow to wake delays
    // nothing. A caller that finds the crew busy works alone.
    void share(size_t pieces, size_t bytes, const Work& work, const Progress& progress = {});

private:
    struct Job;

    bool offer(Job& job, size_t helpers);
    void help();

    std::mutex mutex_;
    std::condition_variable wake_;
    std::vector<std::thread> threads_;
    Job* job_ = nullptr;
    size_t vacancies_ = 0;
    bool isClosing_ = false;
};

// Who reads a copy next. What the device will read passes the caches by, which saves fetching the lines it overwrites.
enum class Reading : bool { ByHost, ByDevice };

void copyBytes(void* to, const void* from, size_t bytes, Reading reading);

// `progress` hears bytes rather than pieces.
void copyTogether(Crew& crew, void* to, const void* from, size_t bytes, Reading reading,
                  const Crew::Progress& progress = {});

} // namespace cv::ocl4dnn_ext
