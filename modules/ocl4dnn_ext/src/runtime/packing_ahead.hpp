#pragma once

#include "compiler/selection.hpp"

#include <future>

namespace cv::ocl4dnn_ext {

// Packs and uploads the large weights of the jobs' first configurations on other threads, while the driver builds
// their programs. One layer at a time would leave the cores and the bus idle.
class PackingAhead {
public:
    PackingAhead(const std::vector<Job>& jobs, const std::vector<Choice>& choices, Target& target);

    // Waits, and gives the weights to the jobs that have kept their configuration.
    void handOver(std::vector<Choice>& choices);

private:
    struct Packed {
        size_t job = 0;
        std::shared_ptr<const Recipe> recipe;
        std::vector<Buffer> data;
    };

    std::vector<Packed> large_;
    std::future<void> packing_; // last, since its end waits for the threads
};

} // namespace cv::ocl4dnn_ext
