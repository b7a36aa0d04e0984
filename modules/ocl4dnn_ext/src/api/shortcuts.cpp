// OpenCV's own setInput() and forward() copy on one core, set the whole Net up again for each size, and move a UMat
// through the host before any layer sees it. These do the same work without that, for the common cases.
#include "common/error.hpp"
#include "device/umat_memory.hpp"
#include "stub_net.hpp"

#include <opencv2/core/ocl.hpp>
#include <opencv2/ocl4dnn_ext/private.hpp>

#include <algorithm>

namespace cv::ocl4dnn_ext::detail {
namespace {

// Empty unless each name is that of one of the model's layers.
std::vector<int> layersNamed(const dnn::Net& net, const Session& session, const std::vector<String>& names) {
    std::vector<int> layers;
    for (const String& name : names)
        if (const int id = layers.emplace_back(net.getLayerId(name)); id < 1 || id >= session.model().layerCount())
            return {};
    return layers;
}

void forwardToHost(dnn::Net& net, Session& session, OutputArrayOfArrays outputs, const std::vector<String>& names) {
    std::vector<std::vector<Mat>> blobs;
    net.forward(blobs, names);
    outputs.create(static_cast<int>(names.size()), 1, CV_32F, -1);
    for (size_t index = 0; index < names.size(); ++index) {
        const Mat& blob = blobs[index].at(0);
        Mat& copy = outputs.getMatRef(static_cast<int>(index));
        if (copy.u && copy.u == blob.u)
            continue;
        if (copy.empty() && !blob.empty() && blob.dims > 1)
            copy.create(blob.dims, blob.size.p, blob.type());
        if (!blob.empty() && copy.size == blob.size && copy.type() == blob.type() && copy.isContinuous())
            copyTogether(session.crew(), copy.data, blob.data, blob.total() * blob.elemSize(), Reading::ByHost);
        else
            blob.copyTo(copy);
    }
}

bool goesThroughHost(const std::string& reason) {
    logWarningOnce("a UMat goes through the host, since " + reason);
    return false;
}

// With `takesEveryPort`, a vector gets all outputs of one layer.
bool forwardOnDevice(Session& session, OutputArrayOfArrays outputs, const std::vector<int>& layers,
                     bool takesEveryPort) {
    if (!ocl::useOpenCL() || !session.inputs().areAllSet())
        return false;
    if (session.hasAddedLayers())
        return goesThroughHost("layers were added to the Net");
    const std::vector<std::vector<Format>> formats = session.formatsOf(layers);
    if (outputs.isUMatVector())
        outputs.create(static_cast<int>(layers.size()), 1, CV_32F, -1);
    const auto outputAt = [&](size_t index) -> UMat& {
        return outputs.getUMatRef(outputs.isUMat() ? -1 : static_cast<int>(index));
    };
    std::vector<BufferPart> destinations;
    for (size_t index = 0; index < layers.size(); ++index) {
        const Format& format = formats[index].at(0);
        const auto name = [&] { return "the output '" + session.model().layer(layers[index]).name + "'"; };
        if (format.type != CV_32F || format.holdsIntegers || format.boundedAxis || format.shape.empty() ||
            elementCount(format.shape) == 0 || (takesEveryPort && formats[index].size() > 1))
            return goesThroughHost(name() + " is not one FP32 array of a fixed size");
        outputAt(index).create(static_cast<int>(format.shape.size()), format.shape.data(), CV_32F);
        const std::optional<BufferPart> memory =
            memoryOf(session.engine()->target().device, outputAt(index), ACCESS_WRITE);
        if (!memory)
            return goesThroughHost(name() + " is not one continuous UMat on the Net's device");
        destinations.push_back(*memory);
    }
    awaitOpenCv();
    const std::vector<std::shared_ptr<float>> onHost = session.runInto(layers, destinations);
    for (size_t index = 0; index < onHost.size(); ++index)
        Mat(outputAt(index).dims, outputAt(index).size.p, CV_32F, onHost[index].get()).copyTo(outputAt(index));
    return true;
}

bool forwardTo(dnn::Net& net, OutputArrayOfArrays outputs, const std::vector<String>& names, bool takesEveryPort) {
    Session* session = glanceAtSession(net);
    const std::vector<int> layers =
        session && session->engine() ? layersNamed(net, *session, names) : std::vector<int>();
    if (layers.empty())
        return false;
    return reportingLackOfMemory([&] {
        if (!outputs.isMatVector())
            return forwardOnDevice(*sessionOf(net), outputs, layers, takesEveryPort);
        forwardToHost(net, *session, outputs, names);
        return true;
    });
}

} // namespace

bool trySetInput(dnn::Net& net, InputArray blob, const String& name, double scale, const Scalar& mean) {
    Session* session = glanceAtSession(net);
    if (!session || !session->engine())
        return false;
    if (scale == 1 && mean == Scalar() && reportingLackOfMemory([&] { return session->takeInput(net, blob, name); }))
        return true;
    return blob.isUMat() && liesOn(session->engine()->target().device, blob.getUMat()) &&
           goesThroughHost("the input is not plain FP32, or OpenCV's own layers read it");
}

bool tryForward(dnn::Net& net, OutputArrayOfArrays outputs, const String& name) {
    const Session* session = outputs.isUMat() || outputs.isUMatVector() ? glanceAtSession(net) : nullptr;
    if (!session)
        return false;
    const NetState state(net);
    return forwardTo(net, outputs, {name.empty() ? state.layer(state.layerCount() - 1).name : name},
                     outputs.isUMatVector());
}

bool tryForward(dnn::Net& net, OutputArrayOfArrays outputs, const std::vector<String>& names) {
    return (outputs.isMatVector() || outputs.isUMatVector()) && forwardTo(net, outputs, names, false);
}

void fetchInputs(const dnn::Net& net) {
    if (Session* session = glanceAtSession(net))
        session->inputs().fetch();
}

} // namespace cv::ocl4dnn_ext::detail
