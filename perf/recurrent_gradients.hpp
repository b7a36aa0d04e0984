// Times a recurrent layer's backward pass in FP32, with all tensors on the device.
#pragma once

#include "perf/recurrent_rows.hpp"
#include "training/bound_graph.hpp"

#include <array>

namespace perf {

class GradientBench {
public:
    explicit GradientBench(bool printsSteps);

    //! In microseconds: what the gradient to the inputs adds to a forward pass, and what those to the weights add to
    //! that. Throws if the gradients are wrong.
    std::array<double, 2> time(const RecurrentRow& row);

private:
    using BoundGraph = cv::ocl4dnn_ext::training::BoundGraph;

    bool printsSteps_;
    cv::ocl4dnn_ext::Options options_;
    cv::ocl4dnn_ext::Target target_;
    //! The next batch then finds its packed weights on the device.
    std::unique_ptr<BoundGraph> previous_;
    std::array<cv::ocl4dnn_ext::Weights, 2> weights_; // for the inputs, and for the hidden states
};

} // namespace perf
