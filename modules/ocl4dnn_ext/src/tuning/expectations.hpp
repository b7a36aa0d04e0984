// What a right kernel leaves in a task's outputs.
#pragma once

#include "graph/host_arena.hpp"

namespace cv::ocl4dnn_ext {

// Read as floats or as halves, a NaN that no arithmetic produces.
inline constexpr std::uint32_t poison = 0xffadffad;

struct Rigour {
    int samples = 512; // for each output
    float inputScale = 1;
};

class Expectations {
public:
    // Chooses where to sample the reference, edges included. The located `task` must outlive this, and `arena` holds
    // its inputs.
    Expectations(const Task& task, const HostArena& arena, const Rigour& rigour);

    // Why the outputs in the arena are wrong, or else an empty string. Turns them back into poison.
    std::string consumeOutputs(HostArena& arena);

private:
    struct Sample {
        size_t output;
        Shape coordinates;
        float value;
        float tolerance;
    };

    void evaluate(const HostArena& arena);
    void setTolerances(const HostArena& arena, float sumSize);
    std::string consumeOutput(size_t output, HostArena& arena) const;

    const Task& task_;
    float inputScale_;
    std::vector<Sample> samples_;
};

} // namespace cv::ocl4dnn_ext
