#include "common/error.hpp"
#include "readers/opencv/network.hpp"
#include "stub_net.hpp"

#include <opencv2/ocl4dnn_ext/private.hpp>

namespace cv::ocl4dnn_ext {
namespace {

void replaceByStubs(dnn::Net& net, const Options& options) {
    if (net.empty())
        fail("the Net is empty. Load a model into it first, as with readNet");
    auto engine = std::make_unique<Engine>(options);
    if (const std::string reason = whyUnusable(net); !reason.empty()) {
        if (options.strict)
            fail("the Net would stay on the CPU, which strict mode forbids: " + reason);
        logWarning("the Net stays on OpenCV's CPU target: " + reason);
        net.setPreferableTarget(dnn::DNN_TARGET_CPU);
        return;
    }
    dnn::Net stubs = makeStubNet(std::make_shared<Session>(modelOf(net), std::move(engine)), &net);
    detail::fetchInputs(net);
    copyInputs(net, stubs);
    net = stubs;
}

} // namespace

void accelerate(dnn::Net& net, const Options& options) {
    reportingLackOfMemory([&] { replaceByStubs(net, options); });
}

Report report(const dnn::Net& net) {
    const std::shared_ptr<Session> session = acceleratedSessionOf(net);
    return session->withAddedLayers(session->engine()->report());
}

Report profile(const dnn::Net& net, int runs) {
    const std::shared_ptr<Session> session = acceleratedSessionOf(net);
    return reportingLackOfMemory([&] { return session->withAddedLayers(session->engine()->profile(runs)); });
}

} // namespace cv::ocl4dnn_ext
