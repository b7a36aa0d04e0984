#include "net_inputs.hpp"

#include "common/error.hpp"
#include "device/umat_memory.hpp"
#include "pinned_allocator.hpp"

#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

// It equals no mean, but its signs are gone once OpenCV's own setInput() has run, of which nothing else tells.
Scalar markOfTaking() {
    return {0.0, -0.0, 0.0, -0.0};
}

bool isMarked(const Scalar& mean) {
    return mean == Scalar() && !std::signbit(mean[2]) && std::signbit(mean[3]);
}

Feed feedFrom(const UMat& input, const BufferPart& memory) {
    return {nullptr, 0,
            [memory](Queue& queue, const Buffer& arena, size_t offset) { queue.copy(memory, arena, offset); },
            [&input](float* values) { input.copyTo(Mat(input.dims, input.size.p, CV_32F, values)); }};
}

} // namespace

NetInputs::NetInputs(const dnn::Net& net, const Reader& model, Engine* engine)
    : model_(model), engine_(engine), layer_(inputLayerOf(net)), preferableTarget_(net.getLayer(0)->preferableTarget),
      outputsOfLayer_(outputBlobsOf(net, 0)), ports_(model.inputs().size()) {
    layer_.blobs.resize(count());
    for (size_t port = 0; engine && port < count(); ++port)
        layer_.blobs[port].allocator = ports_[port].converted.allocator = pinnedAllocatorFor(engine->target().device);
}

bool NetInputs::areAllSet() const {
    return layer_.blobs.size() == count() &&
           std::none_of(layer_.blobs.begin(), layer_.blobs.end(), std::mem_fn(&Mat::empty));
}

std::vector<Shape> NetInputs::shapes() const {
    std::vector<Shape> all;
    for (size_t port = 0; port < count() && port < layer_.blobs.size(); ++port)
        all.push_back(shapeOf(layer_.blobs[port]));
    return all;
}

Format NetInputs::formatOf(size_t port, const Shape& shape) const {
    Format format{shape, typeOf(layer_, port)};
    // A plan is made for each set of such values, which only suits a few.
    constexpr size_t mostSettingValues = 64;
    const Mat& blob = layer_.blobs.at(port);
    if (Mat converted; model_.inputs().at(port).setsSizes && !blob.empty() && blob.total() <= mostSettingValues &&
                       shapeOf(blob) == shape) {
        const float* values = floatsOf(layer_, port, converted);
        format.values.assign(values, values + blob.total());
    }
    return format;
}

void NetInputs::setUp(bool areShared) {
    for (Port& port : ports_)
        port.shared = Mat();
    areShared_ = areShared;
    if (areShared)
        fetch();
    // OpenCV decides this once for each size, and then scales a float input in place again at every forward.
    layer_.skipsConversion = true;
}

void NetInputs::requirePlain(size_t port) const {
    if (layer_.blobs[port].depth() != CV_32F || layer_.scales[port] != 1 || layer_.means[port] != Scalar())
        fail("forward() and added layers can read an accelerated Net's input only as FP32 with no scale or mean");
}

void NetInputs::share(size_t port, Mat seen) {
    if (!areShared_)
        return;
    requirePlain(port);
    if (seen.type() != CV_32F)
        fail("forward() and added layers cannot read an accelerated Net's input on OpenCV's FP16 target");
    seen.allocator = layer_.blobs[port].allocator;
    ports_[port].shared = seen;
    moveIntoShared(port);
}

// setInput() takes new memory for another type, and OpenCV does not notice.
void NetInputs::moveIntoShared(size_t port) {
    requirePlain(port);
    layer_.blobs[port].copyTo(ports_[port].shared);
    layer_.blobs[port] = ports_[port].shared;
}

std::optional<size_t> NetInputs::portTaking(InputArray blob, const String& name) const {
    const size_t port =
        name.empty() ? 0 : std::find(layer_.names.begin(), layer_.names.end(), name) - layer_.names.begin();
    if (!engine_ || !outputsOfLayer_ || areShared_ || preferableTarget_ != dnn::DNN_TARGET_CPU ||
        (!name.empty() && port == layer_.names.size()) || port >= std::min(count(), layer_.blobs.size()))
        return std::nullopt;
    const ModelInput& declared = model_.inputs()[port];
    const size_t rank = port < layer_.declaredShapes.size() ? layer_.declaredShapes[port].size() : 0;
    const bool isPlain = (blob.isMat() || blob.isUMat()) && !blob.empty() && blob.type() == CV_32F && blob.dims() > 1 &&
                         (rank == 0 || static_cast<int>(rank) == blob.dims()) && !declared.holdsIntegers &&
                         !declared.setsSizes && (layer_.blobs[port].empty() || layer_.blobs[port].type() == CV_32F);
    if (!isPlain || (blob.isUMat() ? !liesOn(engine_->target().device, blob.getUMat()) : !blob.isContinuous()))
        return std::nullopt;
    return port;
}

void NetInputs::resize(size_t port, const Shape& shape) {
    const size_t ports = layer_.blobs.size();
    outputsOfLayer_->resize(ports);
    layer_.scales.resize(ports, 1);
    layer_.means.resize(ports);
    // First, so that the new blob can have the same pinned memory.
    (*outputsOfLayer_)[port].release();
    layer_.blobs[port].create(static_cast<int>(shape.size()), shape.data(), CV_32F);
    (*outputsOfLayer_)[port] = layer_.blobs[port];
}

void NetInputs::take(size_t port, InputArray blob, Crew& crew, bool sendsAhead) {
    layer_.scales[port] = 1;
    layer_.means[port] = markOfTaking();
    if (blob.isUMat()) {
        blob.copyTo(ports_[port].onDevice);
        return awaitOpenCv();
    }
    ports_[port].onDevice.release();
    const Mat given = blob.getMat();
    const Mat& own = layer_.blobs[port];
    if (sendsAhead)
        ports_[port].sent = own;
    else
        layer_.means[port] = Scalar();
    const size_t bytes = own.total() * sizeof(float);
    size_t sentBytes = 0;
    // The bus moves the first of these in about what a command costs, and the second in a few times that.
    const size_t partBytes = std::clamp<size_t>(bytes / 2, 256 << 10, 1 << 20);
    const auto send = [&](size_t copied) {
        if (sendsAhead && (copied == bytes || (copied >= sentBytes + partBytes && copied + partBytes / 4 < bytes)))
            engine_->sendAhead(port, own.ptr<float>(), std::exchange(sentBytes, copied), copied);
    };
    if (given.data == own.data)
        return send(bytes);
    const bool isCpu = engine_->target().traits.isCpu;
    copyTogether(crew, own.data, given.data, bytes, isCpu ? Reading::ByHost : Reading::ByDevice, send);
}

void NetInputs::forgetOverwritten(size_t port) {
    if (port >= layer_.means.size() || !isMarked(layer_.means[port]))
        ports_[port].onDevice.release();
}

void NetInputs::fetch() {
    for (size_t port = 0; port < count(); ++port) {
        forgetOverwritten(port);
        if (ports_[port].onDevice.empty())
            continue;
        ports_[port].onDevice.copyTo(layer_.blobs[port]);
        layer_.means[port] = Scalar();
    }
}

std::vector<Feed> NetInputs::feeds() {
    std::vector<Feed> all;
    for (size_t port = 0; port < count(); ++port) {
        if (areShared_)
            moveIntoShared(port);
        all.push_back(feedOf(port));
    }
    return all;
}

Feed NetInputs::feedOf(size_t port) {
    forgetOverwritten(port);
    if (const UMat& onDevice = ports_[port].onDevice; !onDevice.empty()) {
        if (const std::optional<BufferPart> memory = memoryOf(engine_->target().device, onDevice, ACCESS_READ))
            return feedFrom(onDevice, *memory);
        fetch();
    }
    const Mat& blob = layer_.blobs[port];
    const float* values = floatsOf(layer_, port, ports_[port].converted);
    if (const ModelInput& input = model_.inputs()[port]; input.holdsIntegers && !input.setsSizes)
        requireExactIntegers(values, blob.total(), "the input '" + input.name + "'");
    // The converted values are about to take its place in the plan, and the next frame converts it again.
    if (values != blob.ptr<float>())
        moveOutOfPlan(port);
    Feed feed{values, blob.total()};
    feed.wasSentAhead = isMarked(layer_.means[port]);
    return feed;
}

void NetInputs::moveIntoPlan(const std::vector<Feed>& fed) {
    for (size_t port = 0; port < fed.size(); ++port) {
        ports_[port].sent.release();
        std::shared_ptr<float> memory = engine_->inputMemory(port);
        if (!memory || !fed[port].values || memory.get() == fed[port].values || areShared_)
            continue;
        const bool isConverted = layer_.blobs[port].ptr<float>() != fed[port].values;
        Mat& blob = isConverted ? ports_[port].converted : layer_.blobs[port];
        Mat moved(blob.dims, blob.size.p, CV_32F, memory.get());
        moved.allocator = blob.allocator;
        attachOwner(moved, std::move(memory), engine_->target().device);
        blob = moved;
        if (!isConverted) {
            ports_[port].inPlan = blob.data;
            ports_[port].converted.release();
        }
    }
}

void NetInputs::moveOutOfPlan(size_t port) {
    Mat& blob = layer_.blobs[port];
    if (const uchar* inPlan = std::exchange(ports_[port].inPlan, nullptr); !inPlan || blob.data != inPlan)
        return;
    Mat own;
    own.allocator = blob.allocator;
    blob.copyTo(own);
    blob = own;
}

void NetInputs::leavePlan() {
    for (size_t port = 0; port < count(); ++port) {
        moveOutOfPlan(port);
        ports_[port].converted.release();
    }
}

} // namespace cv::ocl4dnn_ext
