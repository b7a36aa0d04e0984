// A graph that may hold training's operations, ready to run on a device in FP32.
#pragma once

#include "runtime/binder.hpp"

namespace cv::ocl4dnn_ext::training {

// Throws a cv::Exception if there is no such device.
Target trainingTarget(const Options& options);

class BoundGraph {
public:
    // `options` and `target` must outlive this.
    BoundGraph(const Graph& graph, const Options& options, Target& target);

    Plan& plan() { return *plans_.current()->plan; }
    // Throws a cv::Exception unless the frame came to a good end.
    void finish();

private:
    PlanCache plans_;
};

// An input that is copied from a buffer on the device.
Feed feedFrom(const Buffer& buffer);

} // namespace cv::ocl4dnn_ext::training
