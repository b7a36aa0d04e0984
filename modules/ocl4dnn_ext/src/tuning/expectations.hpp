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
    Uncertain finished(float result, size_t output, const Shape& at, const HostArena& arena) const;
    bool mayBeAnything(size_t output, const Shape& at, const HostArena& arena) const;
    std::string consumeOutput(size_t output, HostArena& arena) const;

    const Task& task_;
    CheckRules rules_;
    float inputScale_;
    float magnitude_ = 0; // of the results, ahead of the epilogue
    std::vector<Sample> samples_;
};

} // namespace cv::ocl4dnn_ext
