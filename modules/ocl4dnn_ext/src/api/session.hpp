// What the layers of an accelerated Net share: the model, and the engine that runs it.
#pragma once

#include "net_inputs.hpp"
#include "weight_watch.hpp"

namespace cv::ocl4dnn_ext {

class Session {
public:
    // With no engine, the operations' host references compute the frames.
    Session(std::unique_ptr<Reader> model, std::unique_ptr<Engine> engine);

    const Reader& model() const { return *reader_; }
    Engine* engine() { return engine_.get(); }

    // With the layers that were added to the Net.
    Report withAddedLayers(Report report) const;
    bool hasAddedLayers() const { return net_->layerCount() > reader_->layerCount(); }

    // The Net must outlive every frame.
    void attach(const dnn::Net& net);
    NetInputs& inputs() { return inputs_.value(); }
    Crew& crew() { return crew_; }

    // Does the work of Net::setInput() with no scale and no mean, unless it returns false. A new size then costs no
    // set-up by OpenCV.
    bool takeInput(const dnn::Net& net, InputArray blob, const String& name);

    // OpenCV asks for shapes from the inputs onwards, and also for sizes that it never runs.
    void sizeFor(const std::vector<Shape>& shapes);
    // Throws if the layer cannot take that size, unless OpenCV is only setting the Net up and may not want it.
    const std::vector<Format>& outputFormats(int layer);
    std::int64_t arithmeticOf(int layer);

    // OpenCV sets a Net up in this order: it calls the first, asks for all shapes, and calls the second.
    void beginSetUp() { isSettingUp_ = true; }
    void endSetUp();
    bool feedsAddedLayer(int layer) const;
    // Whether the layer has one output, which nobody will read until the Net is set up again.
    bool isIdle(int layer) const;

    // Notices setParam(), and a change to a public field that DetectionModel makes.
    void updateBlobs(int layer, const std::vector<Mat>& blobs);
    void updateParameter(int layer, const std::string& name, float value);

    void startFrame();
    bool isWanted(int layer) const { return isWanted_[layer]; }
    // Waits for the frame. Valid until the next one starts, unless it owns its memory.
    Mat output(int layer, size_t port);
    int outputType(int layer, size_t port) const { return requested_->at(layer)[port].type; }

    // At the inputs' present size. Throws if a layer cannot take that.
    std::vector<std::vector<Format>> formatsOf(const std::vector<int>& layers);
    // A whole frame that leaves the Net's own blobs alone. Each layer's first output goes to its destination, unless
    // the device has failed. They are then returned instead, and are valid until the next frame starts.
    std::vector<std::shared_ptr<float>> runInto(const std::vector<int>& layers,
                                                const std::vector<BufferPart>& destinations);

private:
    void forgetPlans();
    void rereadWeights();
    std::vector<std::string> addedLayers() const;
    std::vector<int> chooseLayers();
    std::vector<int> withOtherOutputs(const std::vector<bool>& isWanted, const LayerFormats& formats) const;
    void leavePlan();
    std::vector<Format> inputFormats(const std::vector<Shape>& shapes) const;
    void makeRequest();
    void launch();
    void startOnEngine(const Request& request, const std::vector<Feed>& feeds, const Delivery& delivery = {});
    void withPresentWeights(const std::function<void(bool isRetry)>& work);
    std::shared_ptr<float> result(size_t index) const;

    std::unique_ptr<Reader> reader_;
    WeightWatch watch_;
    std::optional<NetState> net_;
    std::optional<NetInputs> inputs_;
    Crew crew_;
    std::unique_ptr<Engine> engine_; // destroyed first, since a frame may still be reading the inputs
    std::unique_ptr<Plan> onHost_;
    std::shared_ptr<const LayerFormats> lastSized_;

    std::vector<std::int64_t> arithmetic_; // at that size, once it is asked for
    bool isSettingUp_ = false;
    int unsettledFrames_ = 0; // still to run before the latest change of plan counts as lasting
    std::vector<bool> isWanted_;
    std::optional<Request> request_;
    std::shared_ptr<const LayerFormats> requested_;
    std::vector<Feed> feeds_;          // of the frame that is running
    std::vector<size_t> firstOutputs_; // by layer
};

} // namespace cv::ocl4dnn_ext
