// Writes the program of a chain: chain.cl, and ahead of it each program that a stage runs, as a function.
#pragma once

#include "program_source.hpp"

namespace cv::ocl4dnn_ext {

struct ChainPart {
    // A Table is passed as a pointer. It comes after all the stage's Values, whatever its place.
    enum class Kind : std::uint8_t { Arena, Buffer, Value, Table };

    struct Parameter {
        Kind kind = Kind::Arena;
        size_t words = 0; // of a Value
    };

    ProgramSource program;
    std::vector<Parameter> parameters;
    size_t localQuads = 0;
};

// The parts are numbered in their order. `defines` are chain.cl's.
ProgramSource chainProgram(const std::vector<ChainPart>& parts, const Defines& defines);

} // namespace cv::ocl4dnn_ext
