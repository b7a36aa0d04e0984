// Takes one batch of frames at a time to their detections, on a queue and in memory of its own.
#pragma once

#include "readers/decoders/decoder.hpp"
#include "runtime/engine.hpp"
#include "runtime/preprocessor.hpp"

namespace cv::ocl4dnn_ext {

class FrameRunner {
public:
    FrameRunner(std::unique_ptr<Reader> model, const DetectorSettings& settings, const Options& options,
                Device& device);

    // The frames are no more than the largest batch.
    std::vector<std::vector<Detection>> run(const std::vector<Frame>& frames);

    // The settings', or 1 if the network cannot take that.
    int largestBatch() const { return settings_.largestBatch; }
    int classCount() const { return classCount_; }
    // What one batch's frames may take together.
    size_t mostFrameBytes() const { return preprocessor_->mostBytes(); }
    bool readsHostMemory() { return engine_.target().traits.sharesHostMemory; }

    void settle() { engine_.settle(); }
    void restartSampling() { engine_.restartSampling(); }
    Report report() const;

private:
    const Decoding& batchOf(int images);
    void settle(std::vector<Detection>& detections, const Frame& frame) const;

    DetectorSettings settings_;
    Engine engine_;
    std::unique_ptr<Reader> reader_;
    std::map<int, Decoding> batches_;
    std::optional<Preprocessor> preprocessor_; // made once the size is known to fit, since its check is that large
    int classCount_ = 0;
    std::vector<std::string> fallbackReasons_;
};

} // namespace cv::ocl4dnn_ext
