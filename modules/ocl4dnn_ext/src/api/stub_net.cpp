#include "stub_net.hpp"

#include "common/error.hpp"
#include "lent_blobs.hpp"
#include "readers/opencv/net_reader.hpp"
#include <opencv2/dnn/all_layers.hpp>

namespace cv::ocl4dnn_ext {
namespace {

constexpr const char* stubType = "Ocl4dnnStub";

// Until then nothing is known of this OpenCV's private state, and no stock Net's may be looked at.
std::atomic<bool> hasMadeANet = false;

// What a stub is beside a layer.
struct StubCore {
    explicit StubCore(std::vector<Mat>& blobs) : lent(blobs) {}
    StubCore(const StubCore&) = delete;
    StubCore& operator=(const StubCore&) = delete;
    virtual ~StubCore() { all->clear(); }

    virtual void passOnChanges() = 0;

    // A program may keep a layer for longer.
    void requireNet() const {
        if (all->empty())
            fail("a layer of an accelerated Net cannot be used without that Net");
    }

    void passOnAllChanges() const {
        for (StubCore* stub : *all)
            stub->passOnChanges();
    }

    std::shared_ptr<Session> session;
    int id = 0;
    // Where each of the Net's inputs is among its own. Empty unless it reads any of them.
    std::vector<size_t> placesOfInputs;
    size_t connectedPorts = 0;
    LentBlobs lent;
    std::shared_ptr<std::vector<StubCore*>> all = std::make_shared<std::vector<StubCore*>>();
};

void copyOut(const Mat& result, int type, OutputArrayOfArrays outputs, int port, bool mayReplace) {
    Mat values = result;
    // Any copy would lose its shape.
    if (result.empty() && !outputs.isUMatVector()) {
        outputs.getMatRef(port) = Mat(result.dims, result.size.p, type);
        return;
    }
    // OpenCV's FP16 target keeps halves, and its early releases call them 16-bit integers.
    const int depth = outputs.depth(port);
    if (type == CV_32F && (depth == CV_16F || (depth == CV_16S && !OCL4DNN_TYPED_TENSORS))) {
        Mat halves;
        result.convertTo(halves, CV_16F);
        values = Mat(halves.dims, halves.size.p, depth, halves.data).clone();
    } else if (type != CV_32F) {
        result.convertTo(values, type);
    }
    if (outputs.isUMatVector())
        values.copyTo(outputs.getUMatRef(port));
    else if (mayReplace && values.u && (outputs.getMatRef(port).empty() || values.size == outputs.getMatRef(port).size))
        outputs.getMatRef(port) = values;
    else
        values.copyTo(outputs.getMatRef(port));
}

template <typename Base>
class Stub : public Base, public StubCore {
public:
    Stub() : StubCore(this->blobs) {}

    bool getMemoryShapes(const std::vector<MatShape>& from, int /*requiredOutputs*/, std::vector<MatShape>& to,
                         std::vector<MatShape>& /*internals*/) const override {
        requireNet();
        if (id == 1 || !placesOfInputs.empty())
            passOnAllChanges();
        if (!placesOfInputs.empty()) {
            const std::vector<Shape> own = ownShapes(from);
            std::vector<Shape> given;
            for (const size_t place : placesOfInputs)
                given.push_back(own.at(place));
            reportingLackOfMemory([&] { session->sizeFor(given); });
        }
        // OpenCV cannot allocate an empty blob, nor in release 4 a scalar. forward() gives each its true shape.
        std::vector<Shape> shapes = shapesOf(formats());
        for (Shape& shape : shapes) {
            std::replace(shape.begin(), shape.end(), 0, 1);
            shape.resize(std::max<size_t>(shape.size(), OCL4DNN_TYPED_TENSORS ? 0 : 1), 1);
        }
        to = stockShapes(shapes);
        return false;
    }

#if OCL4DNN_TYPED_TENSORS
    void getTypes(const std::vector<int>& /*inputs*/, int /*requiredOutputs*/, int /*requiredInternals*/,
                  std::vector<int>& to, std::vector<int>& /*internals*/) const override {
        to.clear();
        for (const Format& format : formats())
            to.push_back(format.type);
    }
#endif

    int64 getFLOPS(const std::vector<MatShape>& /*inputs*/, const std::vector<MatShape>& /*outputs*/) const override {
        return session->arithmeticOf(id);
    }

#if CV_VERSION_MAJOR < 5
    bool tryQuantize(const std::vector<std::vector<float>>& /*scales*/, const std::vector<std::vector<int>>& /*zeros*/,
                     dnn::LayerParams& /*parameters*/) override {
        fail("an accelerated Net cannot be quantized. Quantize the original Net, which then runs on the CPU");
    }
#endif

    void unsetAttached() override {
        session->beginSetUp();
    }

    using Base::finalize;
    void finalize(InputArrayOfArrays from, OutputArrayOfArrays /*outputs*/) override {
        requireNet();
        reportingLackOfMemory([&] {
            if (id == 1)
                session->endSetUp();
            for (size_t port = 0; port < placesOfInputs.size(); ++port)
                session->inputs().share(port, from.getMat(static_cast<int>(placesOfInputs[port])));
        });
        feedsAddedLayer_ = session->feedsAddedLayer(id);
        // OpenCV fuses layers next, and would cast this one to its stock class.
        if (this->type == "Convolution") {
            this->type = stubType;
            hidesType_ = true;
        }
    }

    // OpenCV then passes over the next one in every frame, which saves a tenth of a small network's time.
    bool tryFuse(Ptr<dnn::Layer>& next) override {
        const auto* stub = dynamic_cast<const StubCore*>(next.get());
        return stub && stub->session == session && session->isIdle(id) && session->isIdle(stub->id);
    }

    using Base::forward;
    void forward(InputArrayOfArrays /*inputs*/, OutputArrayOfArrays to, OutputArrayOfArrays /*internals*/) override {
        requireNet();
        reportingLackOfMemory([&] {
            if (id == 1) {
                passOnAllChanges();
                session->startFrame();
            }
            // An added layer may share the blob's memory.
            for (int port = 0; session->isWanted(id) && port < static_cast<int>(to.total()); ++port)
                copyOut(session->output(id, port), session->outputType(id, port), to, port, !feedsAddedLayer_);
        });
    }

    void passOnChanges() override {
        if (std::exchange(hidesType_, false))
            this->type = "Convolution";
        if (lent.mayHaveChanged()) {
            const std::vector<Mat> given = lent.present();
            session->updateBlobs(id, given);
            lent.lend(given);
        }
        if constexpr (std::is_same_v<Base, dnn::RegionLayer>)
            session->updateParameter(id, "nms_threshold", this->nmsThreshold);
    }

private:
    // A layer that failed has one, but OpenCV expects one for each port.
    std::vector<Format> formats() const {
        std::vector<Format> byPort = session->outputFormats(id);
        if (byPort.size() < connectedPorts)
            byPort.resize(connectedPorts, {{1}});
        return byPort;
    }

    bool feedsAddedLayer_ = false;
    bool hidesType_ = false;
};

// DetectionModel turns a Region's own suppression off through its class.
Ptr<dnn::Layer> createStub(dnn::LayerParams& parameters) {
    if (!parameters.has("nms_threshold"))
        return makePtr<Stub<dnn::Layer>>();
    const auto region = makePtr<Stub<dnn::RegionLayer>>();
    region->nmsThreshold = parameters.get<float>("nms_threshold");
    return region;
}

StubCore& addStub(dnn::Net& net, const ModelLayer& layer, const dnn::Net* original) {
    [[maybe_unused]] static const bool isRegistered = (dnn::LayerFactory::registerLayer(stubType, createStub), true);
    const int id = NetState(net).layerCount();
    dnn::LayerParams parameters;
    if (const auto* region = original ? dynamic_cast<const dnn::RegionLayer*>(original->getLayer(id).get()) : nullptr)
        parameters.set("nms_threshold", region->nmsThreshold);
    const Ptr<dnn::Layer> stub = net.getLayer(net.addLayer(layer.name, stubType, parameters));
    stub->name = layer.name;
    stub->type = layer.type;

    // With the instance made, the Net uses these only to answer questions.
    LayerState& state = NetState(net).layer(id);
    if (original)
        state.parameters = NetState(*original).layer(id).parameters;
    state.parameters.type = state.type = original ? NetState(*original).layer(id).type : layer.type;
    state.parameters.blobs = layer.blobs;

    auto& core = dynamic_cast<StubCore&>(*stub);
    core.id = id;
    core.lent.lend(layer.blobs);
    return core;
}

// A stub that reads an input is connected to all of them, since the model is sized as a whole.
void connect(dnn::Net& net, const Reader& model, const std::vector<StubCore*>& stubs, StubCore& stub) {
    std::vector<Pin> pins = model.layer(stub.id).inputs;
    const bool readsInputs = std::any_of(pins.begin(), pins.end(), [](const Pin& pin) { return pin.layer == 0; });
    for (int port = 0; readsInputs && port < static_cast<int>(model.inputs().size()); ++port) {
        const auto isInput = [&](const Pin& pin) { return pin.layer == 0 && pin.port == port; };
        stub.placesOfInputs.push_back(std::find_if(pins.begin(), pins.end(), isInput) - pins.begin());
        if (stub.placesOfInputs.back() == pins.size())
            pins.push_back({0, port});
    }
    for (int place = 0; place < static_cast<int>(pins.size()); ++place) {
        const auto [layer, port] = pins[place];
        net.connect(layer, port, stub.id, place);
        if (layer > 0)
            stubs[layer - 1]->connectedPorts = std::max<size_t>(stubs[layer - 1]->connectedPorts, port + 1);
    }
}

// The Model classes take their default size from an image's declared shape.
void declareInputs(const std::vector<ModelInput>& inputs, dnn::Net& net) {
    std::vector<String> names;
    for (const ModelInput& input : inputs)
        names.push_back(input.name);
    net.setInputsNames(names);
    Shape shape = inputs[0].declared.value_or(Shape());
    if (inputs.size() == 1 && shape.size() == 4 && std::count(shape.begin() + 1, shape.end(), 0) == 0) {
        shape[0] = std::max(shape[0], 1);
        net.setInputShape(names[0], stockShape(shape));
    }
}

} // namespace

dnn::Net makeStubNet(const std::shared_ptr<Session>& session, const dnn::Net* original) {
    const Reader& model = session->model();
    const int last = model.layerCount() - 1;
    dnn::Net net;
    if (original)
        copyInputNames(*original, net);
    else
        declareInputs(model.inputs(), net);
    session->attach(net);
    const auto stubs = std::make_shared<std::vector<StubCore*>>();
    std::vector<int> outputs;
    for (int id = 1; id <= last; ++id) {
        StubCore& stub = *stubs->emplace_back(&addStub(net, model.layer(id), original));
        stub.session = session;
        stub.all = stubs;
        connect(net, model, *stubs, stub);
        if (model.layer(id).connectedOutputs == 0)
            outputs.push_back(id);
    }
    // The Net counts weights by their blobs' sizes alone.
    if (const size_t words = model.otherWeightBytes() / sizeof(float); words > 0)
        NetState(net).layer(last).parameters.blobs.emplace_back(1, static_cast<int>(words), CV_32F, stubs.get());
    if (original)
        outputs = original->getUnconnectedOutLayers();
    if (net.getUnconnectedOutLayers() != outputs)
        for (const int id : outputs)
            net.registerOutput(model.layer(id).name, id, 0);
    hasMadeANet = true;
    return net;
}

std::unique_ptr<Reader> modelOf(dnn::Net& net) {
    const std::shared_ptr<Session> session = sessionOf(net);
    if (session && session->hasAddedLayers())
        fail("layers were added after accelerate(). Add them to the original Net");
    return session ? session->model().copy() : readLiveNet(net);
}

std::shared_ptr<Session> sessionOf(const dnn::Net& net) {
    const StubCore* first =
        net.empty() || hidesItsLayers(net) ? nullptr : dynamic_cast<StubCore*>(net.getLayer(1).get());
    if (!first)
        return nullptr;
    first->passOnAllChanges();
    return first->session;
}

Session* glanceAtSession(const dnn::Net& net) {
    if (!hasMadeANet || hidesItsLayers(net) || NetState(net).layerCount() < 2)
        return nullptr;
    const auto* first = dynamic_cast<StubCore*>(instanceOf(net, 1));
    return first ? first->session.get() : nullptr;
}

std::shared_ptr<Session> acceleratedSessionOf(const dnn::Net& net) {
    std::shared_ptr<Session> session = sessionOf(net);
    if (!session || !session->engine())
        fail("this Net is not accelerated. Pass the one that accelerate() was given");
    return session;
}

} // namespace cv::ocl4dnn_ext
