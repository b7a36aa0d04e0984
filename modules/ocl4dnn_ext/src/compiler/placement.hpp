// Decides where each tensor lies. Concat, Reshape and StridedView become views wherever their neighbours can work
// through strides, so that producers write straight into a concatenation; the rest become copies.
#pragma once

#include "graph/graph.hpp"
#include "graph/job.hpp"

namespace cv::ocl4dnn_ext {

// A block of memory that one or more tensors are views of.
struct Storage {
    enum class Role { Intermediate, Input, Output, Constant };

    size_t elements = 0;
    ElementType type = ElementType::Float32; // where floats and halves share it, floats
    Role role = Role::Intermediate;
    Weights constant;

    size_t bytes() const { return elements * bytesIn(type); }
};

struct Schedule {
    std::vector<Job> jobs;
    std::vector<Storage> storages;
    // Dense and FP32.
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
};

Schedule place(Graph graph);

} // namespace cv::ocl4dnn_ext
