#pragma once

#include "step_graphs.hpp"
#include "training/bound_graph.hpp"

#include <deque>
#include <future>

namespace cv::ocl4dnn_ext::training {

// A batch could not be loaded, so its step has changed nothing.
struct BadExample : Exception {
    explicit BadExample(const Exception& cause) : Exception(cause) {}
};

// Runs a network's steps on a device, while other threads load the next batches.
class StepRunner {
public:
    // All that is passed by reference must outlive this.
    StepRunner(Network& network, const StepGraph& step, const Options& options, Target& target);

    const std::vector<std::string>& figureNames() const { return figureNames_; }
    Plan& plan() { return bound_.plan(); }

    // The next steps take these batches.
    void schedule(int first, int end);
    // Returns the loss, then the other figures. A step of training changes the state.
    std::vector<float> run(const Buffer& state, float stride = 0);

private:
    void loadAhead();

    Network& network_;
    std::vector<std::string> figureNames_;
    bool changesState_;
    BoundGraph bound_;
    int next_ = 0; // to run
    int end_ = 0;
    std::vector<float> spare_;
    std::deque<std::future<std::vector<float>>> loading_;
};

} // namespace cv::ocl4dnn_ext::training
