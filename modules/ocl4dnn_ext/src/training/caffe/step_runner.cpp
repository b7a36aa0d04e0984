#include "step_runner.hpp"

namespace cv::ocl4dnn_ext::training {

StepRunner::StepRunner(Network& network, const StepGraph& step, const Options& options, Target& target)
    : network_(network), figureNames_(step.figures), changesState_(step.graph.outputs.size() > 1),
      bound_(step.graph, options, target) {}

void StepRunner::schedule(int first, int end) {
    loading_.clear();
    next_ = first;
    end_ = end;
    loadAhead();
}

// A failure waits for the step that needs its batch.
void StepRunner::loadAhead() {
    constexpr int mostAhead = 4;
    while (static_cast<int>(loading_.size()) < std::min(mostAhead, end_ - next_)) {
        std::future<std::function<void(float*)>> fetched =
            std::async(std::launch::deferred, [&] { return network_.batchAt(next_ + loading_.size()); });
        fetched.wait();
        loading_.push_back(std::async(std::launch::async, [fetched = std::move(fetched), count = network_.batchCount(),
                                                           batch = std::exchange(spare_, {})]() mutable {
            batch.resize(count);
            fetched.get()(batch.data());
            return std::move(batch);
        }));
    }
}

std::vector<float> StepRunner::run(const Buffer& state, float stride) {
    std::vector<float> batch;
    try {
        batch = loading_.front().get();
    } catch (const Exception& error) {
        throw BadExample(error);
    }
    loading_.pop_front();
    batch[Network::IterationLow] = static_cast<float>(next_ & 0xffff);
    batch[Network::IterationHigh] = static_cast<float>(next_ >> 16);
    batch[Network::Stride] = stride;
    ++next_;

    Delivery delivery;
    if (changesState_)
        delivery = {{{1, {state, 0, state.bytes}}}, false, 1};
    plan().start({{batch.data(), batch.size()}, feedFrom(state)}, delivery);
    loadAhead();
    bound_.finish();
    spare_ = std::move(batch);
    const std::shared_ptr<float> figures = plan().output(0);
    return {figures.get(), figures.get() + 1 + figureNames_.size()};
}

} // namespace cv::ocl4dnn_ext::training
