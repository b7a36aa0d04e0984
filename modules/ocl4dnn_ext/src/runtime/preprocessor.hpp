// Turns 8-bit frames into a network's input, on the device if its kernel passes a check there.
#pragma once

#include "frame.hpp"
#include "plan.hpp"

#include <map>

namespace cv::ocl4dnn_ext {

// For a network whose input has this size.
ProgramSource preprocessingProgram(Size size, const DeviceTraits& traits);

class Preprocessor {
public:
    Preprocessor(DetectorSettings settings, Target& target);

    // Why frames are prepared on the host, or else an empty string.
    const std::string& fallbackReason() const { return fallbackReason_; }

    // A batch's frames share one allocation.
    size_t mostBytes() const { return target_.traits.largestAllocation; }

    // Fills an input of `batch` images, repeating the last frame if need be. Both the frames and this must stay until
    // the batch has run.
    Feed feedOf(const std::vector<Frame>& frames, int batch);

private:
    std::string findFault();
    std::string findFaultWith(const std::vector<Mat>& pictures);
    void enqueue(const std::vector<Frame>& frames, int batch, Queue& queue, const Buffer& arena, size_t offset);
    std::vector<size_t> gather(const std::vector<Frame>& frames, Queue& queue);
    void launch(const std::vector<FrameLayout>& layouts, const Buffer& pixels, Queue& queue, const Buffer& arena,
                size_t offset);
    void prepareOnHost(const std::vector<Frame>& frames, int batch, float* input) const;
    size_t imageFloats() const { return static_cast<size_t>(settings_.channels) * settings_.size.area(); }

    DetectorSettings settings_;
    Target& target_;
    Buffer pixels_;
    std::map<int, Kernel> kernels_; // by batch
    std::vector<float> hostInput_;
    std::string fallbackReason_;
};

} // namespace cv::ocl4dnn_ext
