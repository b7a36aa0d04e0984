#include "session.hpp"

#include "pinned_allocator.hpp"

#include <utility>

namespace cv::ocl4dnn_ext {

Session::Session(Network original, std::unique_ptr<Engine> engine)
    : reader_(std::move(original), engine->target().arenaLimit()), watch_(network()),
      convertedInputs_(network().inputCount), movedBlobs_(network().inputCount), engine_(std::move(engine)),
      isWanted_(network().layers.size()) {
    // Another Net may have read them before an edit.
    reader_.rereadWeights();
}

void Session::attachInputs(const dnn::Net& net) {
    inputLayer_ = &inputLayerOf(net);
    inputLayer_->blobs.resize(network().inputCount);
    for (std::vector<Mat>* blobs : {&inputLayer_->blobs, &convertedInputs_})
        for (Mat& blob : *blobs)
            blob.allocator = pinnedAllocatorFor(engine_->target().device);
}

void Session::sizeFor(const std::vector<Shape>& shapes) {
    std::vector<Format> inputs;
    for (const Shape& shape : shapes)
        inputs.push_back({shape, typeOf(*inputLayer_, inputs.size())});
    lastSized_ = reader_.formatsFor(inputs);
}

void Session::beginSetUp(const std::vector<Shape>& inputs) {
    inputShapes_ = inputs;
    request_.reset();
    // A stock Net now moves to new blobs, so those that the program holds keep their values.
    engine_->releaseOutputs();
    // Another plan is about to lay the arena out in its own way.
    for (size_t port = 0; port < convertedInputs_.size(); ++port) {
        moveOutOfPlan(port);
        convertedInputs_[port].release();
    }
    // OpenCV decides this once for each size, and then scales a float input in place again at every forward.
    inputLayer_->skipsConversion = true;
}

void Session::updateBlobs(int layer, const std::vector<Mat>& blobs) {
    if (reader_.setBlobs(layer, blobs))
        forgetPlans();
}

void Session::updateParameter(int layer, const std::string& name, float value) {
    if (reader_.setParameter(layer, name, value))
        forgetPlans();
}

void Session::forgetPlans() {
    watch_ = WeightWatch(network());
    engine_->forgetPlans();
    request_.reset();
}

void Session::makeRequest() {
    sizeFor(inputShapes_);
    requested_ = lastSized_;
    std::vector<int> wanted;
    firstOutputs_.assign(isWanted_.size(), 0);
    size_t outputs = 0;
    for (int layer = 1; layer < static_cast<int>(isWanted_.size()); ++layer) {
        if (isWanted_[layer]) {
            wanted.push_back(layer);
            firstOutputs_[layer] = outputs;
            outputs += outputFormats(layer).size();
        }
    }
    request_ = reader_.requestFor(outputFormats(0), wanted);
}

void Session::startFrame() {
    if (watch_.seesAnEdit()) {
        reader_.rereadWeights();
        forgetPlans();
    }
    // OpenCV sets a Net up again when an input's shape changes, but not its type.
    for (size_t port = 0; request_ && port < convertedInputs_.size(); ++port)
        if (typeOf(*inputLayer_, port) != outputType(0, port))
            request_.reset();
    if (!request_)
        makeRequest();
    feeds_.clear();
    for (size_t port = 0; port < convertedInputs_.size(); ++port)
        feeds_.push_back(feedOf(port));
    engine_->start(*request_, feeds_);
}

Feed Session::feedOf(size_t port) {
    Mat& blob = inputLayer_->blobs[port];
    const float* values = floatsOf(*inputLayer_, port, convertedInputs_[port]);
    // The converted values are about to take its place in the plan, and the next frame converts it again.
    if (values != blob.ptr<float>())
        moveOutOfPlan(port);
    return {values, blob.total()};
}

void Session::moveOutOfPlan(size_t port) {
    Mat& blob = inputLayer_->blobs[port];
    if (const uchar* inPlan = std::exchange(movedBlobs_[port], nullptr); !inPlan || blob.data != inPlan)
        return;
    Mat own;
    own.allocator = blob.allocator;
    blob.copyTo(own);
    blob = own;
}

// The next setInput() then writes straight to where the kernels read.
void Session::moveIntoPlan(size_t port, const float* values) {
    std::shared_ptr<float> memory = engine_->inputMemory(port);
    if (!memory || memory.get() == values)
        return;
    const bool isConverted = inputLayer_->blobs[port].ptr<float>() != values;
    Mat& blob = isConverted ? convertedInputs_[port] : inputLayer_->blobs[port];
    Mat moved(blob.dims, blob.size.p, CV_32F, memory.get());
    moved.allocator = blob.allocator;
    attachOwner(moved, std::move(memory), engine_->target().device);
    blob = moved;
    if (!isConverted) {
        movedBlobs_[port] = blob.data;
        convertedInputs_[port].release();
    }
}

Mat Session::output(int layer, size_t port) {
    engine_->finish();
    for (; !feeds_.empty(); feeds_.pop_back())
        moveIntoPlan(feeds_.size() - 1, feeds_.back().values);
    const Shape& shape = requested_->at(layer)[port].shape;
    std::shared_ptr<float> values = engine_->output(firstOutputs_[layer] + port);
    Mat result(static_cast<int>(shape.size()), shape.data(), CV_32F, values.get());
    // A smaller output costs less to copy than its memory would to replace.
    constexpr size_t fewestLent = 64 << 10;
    if (values.use_count() > 0 && result.total() >= fewestLent)
        attachOwner(result, std::move(values), engine_->target().device);
    return result;
}

} // namespace cv::ocl4dnn_ext
