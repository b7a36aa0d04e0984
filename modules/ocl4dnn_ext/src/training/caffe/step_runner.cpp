#include "step_runner.hpp"

#include <utility>

namespace cv::ocl4dnn_ext::training {

StepRunner::StepRunner(Network& network, const StepGraph& step, const Options& options, Target& target)
    : network_(network), figureNames_(step.figures), changesState_(step.graph.outputs.size() > 1),
      bound_(step.graph, options, target), device_(target.device), uploads_(target.device) {
    for (Buffer& buffer : onDevice_)
        buffer = device_.allocate(sizeof(float) * network.batchCount());
}

void StepRunner::schedule(int first, int end, std::function<float(int)> strideAt) {
    loading_.clear();
    strideAt_ = std::move(strideAt);
    next_ = nextToLoad_ = first;
    end_ = end;
    uploadNext();
}

void StepRunner::loadAhead() {
    constexpr size_t mostAhead = 4;
    for (; loading_.size() < mostAhead && nextToLoad_ < end_; ++nextToLoad_) {
        std::future<std::function<void(float*)>> fetched =
            std::async(std::launch::deferred, [&] { return network_.batchAt(nextToLoad_); });
        fetched.wait();
        Batch batch = spare_ ? std::exchange(spare_, {}) : device_.allocatePinned(onDevice_[0].bytes);
        loading_.push_back(std::async(std::launch::async, [fetched = std::move(fetched), batch]() mutable {
            fetched.get()(reinterpret_cast<float*>(batch.get()));
            return batch;
        }));
    }
}

void StepRunner::uploadNext() {
    if (next_ >= end_)
        return;
    loadAhead();
    uploaded_ = std::async(std::launch::deferred, [this] {
        spare_ = loading_.front().get();
        loading_.pop_front();
        auto* header = reinterpret_cast<float*>(spare_.get());
        std::fill_n(header, Network::HeaderCount, 0);
        header[Network::IterationLow] = static_cast<float>(next_ & 0xffff);
        header[Network::IterationHigh] = static_cast<float>(next_ >> 16);
        header[Network::Stride] = strideAt_ ? strideAt_(next_) : 0;
        uploads_.write(onDevice_[next_ % 2], 0, onDevice_[0].bytes, header);
        uploads_.finish();
    });
    uploaded_.wait();
}

std::vector<float> StepRunner::run(const Buffer& state) {
    try {
        uploaded_.get();
    } catch (const Exception& error) {
        throw BadExample(error);
    }
    Delivery delivery;
    if (changesState_)
        delivery = {{{1, {state, 0, state.bytes}}}, false, 1};
    plan().start({feedFrom(onDevice_[next_ % 2]), feedFrom(state)}, delivery);
    ++next_;
    uploadNext();
    bound_.finish();
    const std::shared_ptr<float> figures = plan().output(0);
    return {figures.get(), figures.get() + 1 + figureNames_.size()};
}

} // namespace cv::ocl4dnn_ext::training
