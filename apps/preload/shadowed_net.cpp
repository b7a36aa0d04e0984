#include "shadowed_net.hpp"

#include "common/recently_used.hpp"
#include "device/opencl_version.hpp"
#include "environment.hpp"
#include "fused_timings.hpp"
#include "memory_cap.hpp"
#include "readers/opencv/input_layer.hpp"
#include "readers/opencv/opencv_version.hpp"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <opencv2/core/utils/logger.hpp>
#include <opencv2/ocl4dnn_ext/private.hpp>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <numeric>

namespace preload {
namespace {

namespace engine = cv::ocl4dnn_ext;

bool isStrict() {
    return std::getenv(strictVariable) != nullptr;
}

bool isRecentEnough(cl_device_id device) {
    char version[1024] = {};
    clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof version - 1, version, nullptr);
    return !engine::isTooOld(version);
}

bool hasGpu() {
    cl_uint count = 0;
    if (clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS)
        return false;
    std::vector<cl_platform_id> platforms(count);
    clGetPlatformIDs(count, platforms.data(), nullptr);
    return std::any_of(platforms.begin(), platforms.end(), [](cl_platform_id platform) {
        cl_uint gpuCount = 0;
        if (clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, 0, nullptr, &gpuCount) != CL_SUCCESS)
            return false;
        std::vector<cl_device_id> gpus(gpuCount);
        clGetDeviceIDs(platform, CL_DEVICE_TYPE_GPU, gpuCount, gpus.data(), nullptr);
        return std::any_of(gpus.begin(), gpus.end(), isRecentEnough);
    });
}

// OpenCV's own CPU target is the better choice than OpenCL on a processor.
void requireGpuOrNamedDevice() {
    const char* named = std::getenv("OPENCV_OPENCL_DEVICE");
    if (!(named && *named) && !hasGpu())
        CV_Error(cv::Error::OpenCLInitError, "OpenCL lists no GPU with version 1.2 or later; run `ocl4dnn doctor`, or "
                                             "name another device in OPENCV_OPENCL_DEVICE");
}

} // namespace

void sayOnce(const std::string& message) {
    // Never destroyed, since a program may use a Net while it exits.
    static auto& said = *new engine::RecentlyUsed<>(1024);
    static std::mutex mutex;
    const std::lock_guard lock(mutex);
    if (said.insert(message))
        std::fprintf(stderr, "ocl4dnn: %s\n", message.c_str());
}

void ShadowedNet::setSource(Source source) {
    if (engine::hidesItsLayers(original_))
        source_ = std::move(source);
}

void ShadowedNet::setBackend(int backend) {
    const bool askedForEngine = asksForEngine();
    original_.setPreferableBackend(backend);
    backend_ = backend;
    if (askedForEngine != asksForEngine()) {
        dropShadow();
        setTarget(target_);
    }
}

void ShadowedNet::setTarget(int target) {
    if (target != target_)
        dropShadow();
    target_ = target;
    // The new engine would warn that it has no targets.
    if (!source_ || !asksForEngine())
        original_.setPreferableTarget(asksForEngine() ? cv::dnn::DNN_TARGET_CPU : target);
}

void ShadowedNet::run(const std::function<void(Net&)>& forward) {
    if (!asksForEngine() || getsNoShadow_) {
        forward(original_);
        return;
    }
    try {
        if (!shadow_)
            createShadow();
        forward(current());
        logForward();
    } catch (const std::exception& error) {
        if (isStrict())
            throw;
        const auto* own = dynamic_cast<const cv::Exception*>(&error);
        const std::string reason = own ? own->err : error.what();
        dropShadow();
        // If the fault is the program's, it now gets the exception that it would have had without us.
        forward(original_);
        getsNoShadow_ = true;
        sayOnce("a Net stays on OpenCV's CPU target: " + reason);
        CV_LOG_INFO(nullptr, "ocl4dnn: fallback: " << reason);
    }
}

int64 ShadowedNet::getPerfProfile(std::vector<double>& timings) {
    const int64 total = current().getPerfProfile(timings);
    if (!shadow_ || source_ || total == 0)
        return total;
    // No time marks a layer as fused, but the accelerated Net passes over many more layers than those.
    std::replace(timings.begin(), timings.end(), 0.0, 1.0);
    markFusedLayers(original_, engine::report(*shadow_), timings);
    return static_cast<int64>(std::accumulate(timings.begin(), timings.end(), 0.0));
}

void ShadowedNet::dropShadow() {
    getsNoShadow_ = false;
    if (!shadow_)
        return;
    // A program may change the target between setInput and forward.
    engine::detail::fetchInputs(*shadow_);
    engine::copyInputs(*shadow_, original_);
    shadow_.reset();
}

bool ShadowedNet::asksForEngine() const {
    return (backend_ == cv::dnn::DNN_BACKEND_DEFAULT || backend_ == cv::dnn::DNN_BACKEND_OPENCV) &&
           (target_ == cv::dnn::DNN_TARGET_OPENCL || target_ == cv::dnn::DNN_TARGET_OPENCL_FP16);
}

// The program cannot call report(), so the log stands in for it.
void ShadowedNet::logForward() const {
    if (cv::utils::logging::getLogLevel() < cv::utils::logging::LOG_LEVEL_INFO)
        return;
    if (!shadow_ && !engine::detail::isAccelerated(original_)) {
        CV_LOG_INFO(nullptr, "ocl4dnn: fallback: the whole Net");
        return;
    }
    const engine::Report report = engine::report(shadow_ ? *shadow_ : original_);
    CV_LOG_INFO(nullptr, "ocl4dnn: forward: " << report.launches << " launches on " << report.device);
    std::vector<cv::String> reasons = report.fallbackReasons;
    for (const engine::StepReport& step : report.steps)
        reasons.insert(reasons.end(), step.fallbackReasons.begin(), step.fallbackReasons.end());
    for (const cv::String& reason : reasons) {
        CV_LOG_INFO(nullptr, "ocl4dnn: fallback: " << reason);
    }
}

void ShadowedNet::createShadow() {
    // The program has chosen its options.
    getsNoShadow_ = engine::detail::isAccelerated(original_);
    if (getsNoShadow_)
        return;
    requireRoomForDriver(original_);
    requireGpuOrNamedDevice();
    engine::Options options;
    options.precision = target_ == cv::dnn::DNN_TARGET_OPENCL_FP16 ? engine::PRECISION_FP16 : engine::PRECISION_FP32;
    options.strict = isStrict();
    Net shadow = original_;
    if (source_) {
        shadow = source_->file.empty() ? engine::detail::readForCpu(source_->framework, source_->bytes, {})
                                       : engine::detail::readForCpu(source_->file, "", source_->framework);
        engine::copyInputs(original_, shadow);
    }
    engine::accelerate(shadow, options);
    // accelerate() has said why it left this one as it was.
    getsNoShadow_ = engine::hidesItsLayers(shadow) || (!source_ && shadow.getLayer(0) == original_.getLayer(0));
    if (getsNoShadow_)
        return;
    shadow_ = shadow;
    sayOnce("running " + std::string(options.precision == engine::PRECISION_FP16 ? "FP16" : "FP32") + " Nets on " +
            engine::report(shadow).device);
}

} // namespace preload
