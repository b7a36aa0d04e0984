#pragma once

#include "step_graphs.hpp"
#include "training/bound_graph.hpp"

#include <array>
#include <deque>
#include <future>

namespace cv::ocl4dnn_ext::training {

// A batch could not be loaded, so its step has changed nothing.
struct BadExample : Exception {
    explicit BadExample(const Exception& cause) : Exception(cause) {}
};

// Runs a network's steps on a device. Meanwhile it uploads the next batch, and other threads load those after it.
class StepRunner {
public:
    // All that is passed by reference must outlive this.
    StepRunner(Network& network, const StepGraph& step, const Options& options, Target& target);

    const std::vector<std::string>& figureNames() const { return figureNames_; }
    Plan& plan() { return bound_.plan(); }

    // The next steps take these batches. `strideAt` is the solver's, and a test needs none.
    void schedule(int first, int end, std::function<float(int iteration)> strideAt = {});
    // Returns the loss, then the other figures. A step of training changes the state.
    std::vector<float> run(const Buffer& state);

private:
    using Batch = std::shared_ptr<unsigned char>; // pinned

    void loadAhead();
    void uploadNext();

    Network& network_;
    std::vector<std::string> figureNames_;
    bool changesState_;
    BoundGraph bound_;
    Device& device_;
    Queue uploads_;
    std::array<Buffer, 2> onDevice_; // for even steps and for odd ones
    std::function<float(int)> strideAt_;
    int next_ = 0; // to run
    int nextToLoad_ = 0;
    int end_ = 0;
    Batch spare_;
    std::deque<std::future<Batch>> loading_;
    std::future<void> uploaded_; // holds a failure until the step that needs its batch
};

} // namespace cv::ocl4dnn_ext::training
