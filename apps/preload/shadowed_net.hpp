#pragma once

#include <opencv2/dnn.hpp>

#include <functional>
#include <optional>

namespace preload {

// Prints a line on standard error, the first time that it is given.
void sayOnce(const std::string& message);

// What the drop-in knows of one of the program's Nets. That Net stays on the CPU target, and an accelerated shadow of
// it runs in its place while the program asks for OpenCL.
class ShadowedNet {
public:
    using Net = cv::dnn::Net;

    // `original` must not own the program's Net, or the two would keep each other alive.
    explicit ShadowedNet(const Net& original) : original_(original) {}

    // A model, by its path or its bytes.
    struct Source {
        std::string file;
        std::string framework;
        std::vector<uchar> bytes;
    };
    // OpenCV 5's new engine hides its layers, so the shadow is read from there.
    void setSource(Source source);

    void setBackend(int backend);
    void setTarget(int target);
    // Calls `forward` with the Net that should run.
    void run(const std::function<void(Net&)>& forward);
    // The one that holds the inputs and the last timings.
    Net& current() { return shadow_ ? *shadow_ : original_; }
    int64 getPerfProfile(std::vector<double>& timings);
    void dropShadow();

private:
    bool asksForEngine() const;
    void logForward() const;
    void createShadow();

    Net original_;
    std::optional<Source> source_;
    std::optional<Net> shadow_;
    bool getsNoShadow_ = false;
    int backend_ = cv::dnn::DNN_BACKEND_DEFAULT;
    int target_ = cv::dnn::DNN_TARGET_CPU;
};

} // namespace preload
