// Decides where each tensor lies. Concat, Reshape and StridedView become views wherever their neighbours can work
// through strides, so that producers write straight into a concatenation; the rest become copies.
#pragma once

#include "graph/graph.hpp"
#include "graph/job.hpp"

namespace cv::ocl4dnn_ext {

// A block of memory that one or more tensors are views of.
struct Storage {
    enum class Role { Intermediate, Input, Output, Constant };

    size_t bytes = 0;
    Role role = Role::Intermediate;
    std::vector<float> constant;
};

struct Schedule {
    std::vector<Job> jobs;
    std::vector<Storage> storages;
    // Dense and FP32.
    std::vector<Operand> inputs;
    std::vector<Operand> outputs;
};

// With `preferHalf`, intermediates are halves unless the host, a softmax or box decoding reads or writes them.
Schedule place(Graph graph, bool preferHalf);

} // namespace cv::ocl4dnn_ext
