// A few threads that help with short jobs, such as a frame's copy or a new size's ranking, which cannot wait for
// threads to start. They start when first needed and sleep between jobs.
#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace cv::ocl4dnn_ext {

class Crew {
public:
    using Work = std::function<void(size_t piece)>;
    // Hears, on the caller's thread, that all pieces below this number are done. It must not throw.
    using Progress = std::function<void(size_t pieces)>;

    Crew() = default;
    Crew(const Crew&) = delete;
    Crew& operator=(const Crew&) = delete;
    ~Crew();

    // In both, the caller works too, so a helper that is slow to wake delays nothing. A caller that finds the crew busy
    // works alone.

    // Does each piece, with a thread for every `fewestForAThread` of them, and then passes the first exception on.
    void forEach(size_t pieces, size_t fewestForAThread, const Work& work);
    // For a copy of `bytes` in all, whose `work` must not throw. The caller never sleeps.
    void share(size_t pieces, size_t bytes, const Work& work, const Progress& progress = {});

private:
    struct Job;

    bool offer(Job& job, size_t helpers);
    std::unique_lock<std::mutex> withdraw();
    void help();

    std::mutex mutex_;
    std::condition_variable wake_;
    std::condition_variable helperHasLeft_;
    std::vector<std::thread> threads_;
    Job* job_ = nullptr;
    size_t vacancies_ = 0;
    bool isClosing_ = false;
};

// Crew::forEach() for pieces of an array, of about `elements` each, on threads that end with it.
void forEachPiece(size_t pieces, size_t elements, const Crew::Work& work);

// Who reads a copy next. What the device will read passes the caches by, which saves fetching the lines it overwrites.
enum class Reading : bool { ByHost, ByDevice };

void copyBytes(void* to, const void* from, size_t bytes, Reading reading);

// `progress` hears bytes rather than pieces.
void copyTogether(Crew& crew, void* to, const void* from, size_t bytes, Reading reading,
                  const Crew::Progress& progress = {});

} // namespace cv::ocl4dnn_ext
