#include "session.hpp"

#include "common/error.hpp"
#include "pinned_allocator.hpp"
#include "readers/opencv/opencv_version.hpp"

#include <utility>

namespace cv::ocl4dnn_ext {

namespace {

// Where each layer's outputs start among a request's.
std::vector<size_t> firstOutputsAmong(const std::vector<int>& layers, const LayerFormats& formats) {
    std::vector<size_t> firsts(formats.size());
    size_t outputs = 0;
    for (const int layer : layers) {
        firsts[layer] = outputs;
        for (const Format& format : formats[layer])
            outputs += format.boundedAxis ? 2 : 1;
    }
    return firsts;
}

} // namespace

Session::Session(std::unique_ptr<Reader> model, std::unique_ptr<Engine> engine)
    : reader_(std::move(model)), watch_(*reader_), engine_(std::move(engine)), isWanted_(reader_->layerCount()) {
    if (engine_)
        reader_->limitTensors(engine_->target().arenaLimit());
    // Another Net may have read them before an edit.
    reader_->rereadWeights();
}

void Session::attach(const dnn::Net& net) {
    net_.emplace(net);
    inputs_.emplace(net, *reader_, engine_.get());
}

bool Session::takeInput(const dnn::Net& net, InputArray blob, const String& name) {
    const std::optional<size_t> port = hasAddedLayers() ? std::nullopt : inputs_->portTaking(blob, name);
    if (!port)
        return false;
    Shape shape(blob.dims());
    blob.sizend(shape.data());
    if (shape != inputs_->shapes()[*port]) {
        request_.reset();
        inputs_->resize(*port, shape);
        for (const Pin& pin : net_->wanted())
            if (pin.layer > 0)
                for (Mat& output : *outputBlobsOf(net, pin.layer))
                    output.release();
        leavePlan();
    }
    inputs_->take(*port, blob, crew_, request_.has_value());
    return true;
}

std::vector<Format> Session::inputFormats(const std::vector<Shape>& shapes) const {
    std::vector<Format> formats;
    for (const Shape& shape : shapes)
        formats.push_back(inputs_->formatOf(formats.size(), shape));
    return formats;
}

void Session::sizeFor(const std::vector<Shape>& shapes) {
    const std::vector<Format> inputs = inputFormats(shapes);
    withPresentWeights([&](bool /*isRetry*/) { lastSized_ = reader_->partialFormatsFor(inputs); });
    arithmetic_.clear();
}

const std::vector<Format>& Session::outputFormats(int layer) {
    // A constant may come first, and needs no size.
    if (!lastSized_)
        lastSized_ =
            reader_->partialFormatsFor(std::vector(inputs_->count(), Format::failed("the input's size is not known")));
    const std::vector<Format>& formats = lastSized_->at(layer);
    if (!formats.empty() && !formats[0].failure.empty() &&
        (!isSettingUp_ || shapesOf(lastSized_->at(0)) != inputs_->shapes() || feedsAddedLayer(layer)))
        requireSized(formats);
    return formats;
}

std::int64_t Session::arithmeticOf(int layer) {
    const std::shared_ptr<const LayerFormats> sized = lastSized_;
    if (!sized)
        fail("a layer of an accelerated Net knows its arithmetic only through Net::getFLOPS");
    if (arithmetic_.empty())
        withPresentWeights([&](bool /*isRetry*/) { arithmetic_ = reader_->arithmeticFor(sized->at(0)); });
    lastSized_ = sized;
    return arithmetic_[layer];
}

bool Session::feedsAddedLayer(int layer) const {
    for (int added = reader_->layerCount(); added < net_->layerCount(); ++added)
        for (const Pin& pin : net_->layer(added).inputs)
            if (pin.layer == layer)
                return true;
    return false;
}

bool Session::isIdle(int layer) const {
    const std::vector<Pin>& wanted = net_->wanted();
    return lastSized_ && lastSized_->at(layer).size() == 1 && net_->layer(layer).connectedOutputs.size() == 1 &&
           !feedsAddedLayer(layer) &&
           std::none_of(wanted.begin(), wanted.end(), [&](const Pin& pin) { return pin.layer == layer; });
}

std::vector<std::string> Session::addedLayers() const {
    std::vector<std::string> reasons;
    for (int added = reader_->layerCount(); added < net_->layerCount(); ++added)
        reasons.push_back("layer '" + net_->layer(added).name +
                          "' was added after accelerate(), so it runs on the CPU");
    return reasons;
}

Report Session::withAddedLayers(Report report) const {
    for (std::string& reason : addedLayers())
        report.fallbackReasons.push_back(std::move(reason));
    return report;
}

void Session::endSetUp() {
    isSettingUp_ = false;
    const std::vector<Pin>& wanted = net_->wanted();
    inputs_->setUp(feedsAddedLayer(0) ||
                   std::any_of(wanted.begin(), wanted.end(), [](const Pin& pin) { return pin.layer == 0; }));
    request_.reset();
    leavePlan();
}

void Session::leavePlan() {
    constexpr int framesToSettle = 8;
    unsettledFrames_ = requested_ ? framesToSettle : 0;
    inputs_->leavePlan();
    // A stock Net moves to new blobs when it is set up, so those that the program holds keep their values.
    if (engine_)
        engine_->releaseOutputs();
}

void Session::updateBlobs(int layer, const std::vector<Mat>& blobs) {
    if (reader_->setBlobs(layer, blobs))
        return forgetPlans();
    const std::vector<Weights>& known = reader_->layer(layer).weights;
    for (size_t index = 0; index < blobs.size(); ++index) {
        const Mat dense = blobs[index].isContinuous() ? blobs[index] : blobs[index].clone();
        // The watch sees an edit of any other blob.
        if (dense.type() == CV_32F &&
            digestOfValues(Floats(dense.ptr<float>(), dense.total())) != known[index].digest())
            return rereadWeights();
    }
}

void Session::rereadWeights() {
    reader_->rereadWeights();
    forgetPlans();
}

void Session::updateParameter(int layer, const std::string& name, float value) {
    if (reader_->setParameter(layer, name, value))
        forgetPlans();
}

void Session::forgetPlans() {
    watch_ = WeightWatch(*reader_);
    lastSized_.reset();
    if (engine_)
        engine_->forgetPlans();
    request_.reset();
}

std::vector<int> Session::chooseLayers() {
    const int count = reader_->layerCount();
    isWanted_.assign(count, false);
    for (const Pin& pin : net_->wanted())
        if (pin.layer > 0 && pin.layer < count)
            isWanted_[pin.layer] = true;
    for (int layer = 1; layer < count; ++layer) {
        isWanted_[layer] = isWanted_[layer] || feedsAddedLayer(layer);
        if (isWanted_[layer])
            requireSized(lastSized_->at(layer));
    }
    return withOtherOutputs(isWanted_, *lastSized_);
}

// A request for one of the model's outputs computes them all, so that one plan, its tuning and its bundle serve each.
std::vector<int> Session::withOtherOutputs(const std::vector<bool>& isWanted, const LayerFormats& formats) const {
    const int count = reader_->layerCount();
    bool wantsAnOutput = false;
    for (int layer = 1; layer < count; ++layer)
        wantsAnOutput |= isWanted[layer] && reader_->layer(layer).connectedOutputs == 0;
    std::vector<int> layers;
    for (int layer = 1; layer < count; ++layer)
        if (isWanted[layer] || (wantsAnOutput && reader_->layer(layer).connectedOutputs == 0 &&
                                (formats[layer].empty() || formats[layer][0].failure.empty())))
            layers.push_back(layer);
    return layers;
}

void Session::makeRequest() {
    for (const std::string& reason : engine_ ? addedLayers() : std::vector<std::string>()) {
        if (engine_->options().strict)
            fail(reason + ", which strict mode forbids. Add it to the original Net");
        logWarningOnce(reason);
    }
    sizeFor(inputs_->shapes());
    requested_ = lastSized_;
    const std::vector<int> layers = chooseLayers();
    firstOutputs_ = firstOutputsAmong(layers, *requested_);
    request_ = reader_->requestFor(requested_->at(0), layers);
    onHost_.reset();
}

void Session::startFrame() {
    unsettledFrames_ -= unsettledFrames_ > 0;
    if (watch_.seesAnEdit())
        rereadWeights();
    withPresentWeights([&](bool /*isRetry*/) { launch(); });
}

// Whatever reads the weights may find that they were edited.
void Session::withPresentWeights(const std::function<void(bool isRetry)>& work) {
    try {
        work(false);
    } catch (const EditedWeights&) {
        rereadWeights();
        work(true);
    }
}

void Session::launch() {
    // OpenCV sets a Net up again when an input's shape changes, but not its type or its values.
    for (size_t port = 0; request_ && port < inputs_->count(); ++port)
        if (!(inputs_->formatOf(port, requested_->at(0)[port].shape) == requested_->at(0)[port]))
            request_.reset();
    feeds_ = inputs_->feeds();
    if (!request_)
        makeRequest();
    if (std::find(isWanted_.begin(), isWanted_.end(), true) == isWanted_.end())
        return feeds_.clear();
    if (engine_)
        return startOnEngine(request_.value(), feeds_);
    if (watch_.seesNewState())
        throw EditedWeights();
    if (!onHost_)
        onHost_ = makeHostPlan(place(request_.value().makeGraph(Processor::Host)));
    onHost_->start(std::exchange(feeds_, {}), {});
}

// Initial states rarely change, so they are compared while the device is at work. If one has, the frame starts again.
void Session::startOnEngine(const Request& request, const std::vector<Feed>& feeds, const Delivery& delivery) {
    const bool startsFirst = engine_->mayRepeat(request);
    if (startsFirst)
        engine_->start(request, feeds, delivery);
    if (watch_.seesNewState())
        throw EditedWeights();
    if (!startsFirst)
        engine_->start(request, feeds, delivery);
}

std::vector<std::vector<Format>> Session::formatsOf(const std::vector<int>& layers) {
    if (watch_.seesAnEdit())
        rereadWeights();
    sizeFor(inputs_->shapes());
    std::vector<std::vector<Format>> formats;
    for (const int layer : layers)
        requireSized(formats.emplace_back(lastSized_->at(layer)));
    return formats;
}

std::vector<std::shared_ptr<float>> Session::runInto(const std::vector<int>& layers,
                                                     const std::vector<BufferPart>& destinations) {
    leavePlan();
    const std::vector<Format> inputs = inputFormats(inputs_->shapes());
    const std::vector<Feed> feeds = inputs_->feeds();
    std::vector<bool> isWanted(reader_->layerCount());
    for (const int layer : layers)
        isWanted[layer] = true;
    Delivery delivery{{}, false};
    withPresentWeights([&](bool /*isRetry*/) {
        const std::shared_ptr<const LayerFormats> formats = reader_->partialFormatsFor(inputs);
        const std::vector<int> computed = withOtherOutputs(isWanted, *formats);
        const std::vector<size_t> firsts = firstOutputsAmong(computed, *formats);
        delivery.onDevice.clear();
        for (size_t index = 0; index < layers.size(); ++index)
            delivery.onDevice.emplace_back(firsts[layers[index]], destinations[index]);
        startOnEngine(reader_->requestFor(inputs, computed), feeds, delivery);
        engine_->finish();
    });
    std::vector<std::shared_ptr<float>> onHost;
    for (size_t index = 0; index < layers.size() && !engine_->hasDelivered(); ++index)
        onHost.push_back(engine_->output(delivery.onDevice[index].first));
    return onHost;
}

std::shared_ptr<float> Session::result(size_t index) const {
    return engine_ ? engine_->output(index) : onHost_->output(index);
}

Mat Session::output(int layer, size_t port) {
    if (engine_) {
        withPresentWeights([&](bool isRetry) {
            if (isRetry)
                launch();
            engine_->finish();
        });
    }
    inputs_->moveIntoPlan(std::exchange(feeds_, {}));
    const Format& format = requested_->at(layer)[port];
    const int rank = static_cast<int>(format.shape.size());
    std::shared_ptr<float> values = result(firstOutputs_[layer] + port);
    Shape used = format.shape;
    if (format.boundedAxis)
        used[*format.boundedAxis] = static_cast<int>(*result(firstOutputs_[layer] + port + 1));
    if (elementCount(used) == 0)
        return {rank, used.data(), CV_32F};
    // OpenCV 4 has no scalars.
    Mat blob = rank > 0 || OCL4DNN_TYPED_TENSORS ? Mat(rank, format.shape.data(), CV_32F, values.get())
                                                 : Mat(1, 1, CV_32F, values.get());
    if (format.boundedAxis) {
        std::vector<Range> ranges(blob.dims, Range::all());
        ranges[*format.boundedAxis] = {0, used[*format.boundedAxis]};
        blob = blob(ranges).clone();
        values.reset();
    }
    if (format.holdsIntegers)
        requireExactIntegers(blob.ptr<float>(), blob.total(), "the output '" + reader_->layer(layer).name + "'");
    // Memory that the program holds must be replaced at each change of plan, which costs more than a small copy.
    constexpr size_t fewestAlwaysLent = 64 << 10;
    if (values.use_count() > 0 &&
        (blob.total() >= fewestAlwaysLent || (engine_->target().traits.sharesHostMemory && unsettledFrames_ == 0)))
        attachOwner(blob, std::move(values), engine_->target().device);
    return blob;
}

} // namespace cv::ocl4dnn_ext
