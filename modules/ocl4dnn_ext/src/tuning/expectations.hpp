// What a right kernel leaves in a task's outputs.
#pragma once

#include "../graph/host_arena.hpp"

namespace cv::ocl4dnn_ext {

// Read as floats or as halves, a NaN that no arithmetic produces.
inline constexpr std::uint32_t poison = 0xffadffad;

class Expectations {
public:
    // Computes the reference at up to `mostSamples` positions of each output, edges included. The located `task` and
    // `arena`, which holds its inputs, must outlive this.
    Expectations(const Task& task, const HostArena& arena, int mostSamples);

    // Why the outputs in the arena are wrong, or else an empty string. Turns them back into poison.
    std::string consumeOutputs(HostArena& arena) const;

private:
    struct Sample {
        size_t output;
        Shape coordinates;
        float value;
        float tolerance;
    };

    void setTolerances(const HostArena& arena);
    std::string consumeOutput(size_t output, HostArena& arena) const;

    const Task& task_;
    std::vector<Sample> samples_;
};

} // namespace cv::ocl4dnn_ext
