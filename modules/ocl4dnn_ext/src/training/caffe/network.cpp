#include "network.hpp"

#include "common/error.hpp"
#include "readers/caffe/caffe_text.hpp"

#include <set>

namespace cv::ocl4dnn_ext::training {
namespace {

bool isData(const std::string& type) {
    return type == "Data" || type == "ImageData";
}

// What a layer's include and exclude rules are held against.
struct Phase {
    std::string_view name;
    int level = 0;
    std::set<std::string> stages;

    void add(const Message& state) {
        if (state.has("level"))
            level = integerIn(state, "level");
        for (const std::string& stage : state.texts("stage"))
            stages.insert(stage);
    }

    bool meets(const Message& rule) const {
        const auto isOn = [&](const std::string& stage) { return stages.count(stage) != 0; };
        const std::vector<std::string> needed = rule.texts("stage");
        const std::vector<std::string> barred = rule.texts("not_stage");
        return (!rule.has("phase") || rule.text("phase") == name) &&
               (!rule.has("min_level") || level >= rule.number("min_level")) &&
               (!rule.has("max_level") || level <= rule.number("max_level")) &&
               std::all_of(needed.begin(), needed.end(), isOn) && std::none_of(barred.begin(), barred.end(), isOn);
    }

    bool has(const Message& layer) const {
        const auto meetsAny = [&](const char* field) {
            bool met = false;
            for (int index = 0; index < layer.count(field); ++index)
                met |= meets(layer.child(field, index));
            return met;
        };
        return (!layer.has("include") || meetsAny("include")) && !meetsAny("exclude");
    }
};

float lossWeightOf(const caffe::Layer& layer, int top) {
    if (top < layer.message.count("loss_weight"))
        return static_cast<float>(layer.message.number("loss_weight", top));
    return top == 0 && layer.type.find("Loss") != std::string::npos ? 1 : 0;
}

} // namespace

Value partOf(const Value& array, int first, int count, GraphBuilder& builder) {
    return builder.sliced(array, {first}, {1}, {count});
}

class Network::Import {
public:
    Import(Network& network, Value batch, std::optional<Value> state, Parameters& parameters, GraphBuilder& builder)
        : network_(network), batch_(std::move(batch)), state_(std::move(state)), parameters_(parameters),
          builder_(builder) {}

    void add(const caffe::Layer& layer, size_t number) {
        const std::string subject = "layer '" + layer.name + "' (" + layer.type + ") of " + network_.name_;
        builder_.setLayer(layer.name);
        Values inputs;
        for (const std::string& bottom : layer.message.texts("bottom")) {
            require(blobs_.count(bottom) != 0, subject + " reads '" + bottom + "', which no earlier layer writes");
            inputs.push_back(blobs_.at(bottom));
            unread_.erase(std::remove(unread_.begin(), unread_.end(), bottom), unread_.end());
        }
        require(inputs.empty() == isData(layer.type), subject + " has the wrong number of bottoms");
        try {
            keep(layer, isData(layer.type) ? nextData() : outputsOf(layer, inputs, number));
        } catch (const Unsupported& form) {
            fail("cannot train " + subject + " with " + form.what());
        } catch (const Exception& error) {
            std::vector<Shape> shapes;
            for (const Value& input : inputs)
                shapes.push_back(input.shape);
            fail(subject + " cannot take " + shapesText(shapes) + ": " + error.err);
        }
    }

    Forward finish() {
        require(loss_ || !network_.isTraining_, network_.name_ + " has no loss layer in its training phase");
        forward_.loss = loss_ ? *loss_ : builder_.constant({1}, std::vector<float>(1));
        for (const std::string& top : unread_)
            if (elementCount(blobs_.at(top).shape) == 1)
                forward_.figures.emplace_back(top, builder_.reshaped(blobs_.at(top), {1}));
        return std::move(forward_);
    }

private:
    Values nextData() {
        DataLayer& data = *network_.data_[labelled_.size()];
        const int pixels = elementCount(data.shape());
        const int first = std::exchange(dataStart_, dataStart_ + data.floatCount());
        const Value labels = partOf(batch_, first + pixels, data.shape()[0], builder_);
        labelled_[labels.tensor] = &data;
        return {builder_.reinterpreted(partOf(batch_, first, pixels, builder_), data.shape(), channelsLast(4)), labels};
    }

    // Returns its place too.
    std::pair<size_t, Value> blobOf(const caffe::Layer& layer, size_t index, const Parameter& wanted) {
        const size_t place = parameters_.find(layer, index, wanted);
        const Parameter& own = parameters_.all()[place];
        if (forward_.parameters.count(place) == 0)
            forward_.parameters[place] =
                state_ ? partOf(*state_, own.offset, own.count(), builder_) : builder_.input({own.count()});
        return {place, builder_.reinterpreted(forward_.parameters[place], own.shape, own.order())};
    }

    Values outputsOf(const caffe::Layer& layer, const Values& inputs, size_t number) {
        const Message& message = layer.message;
        for (const double flows : message.numbers("propagate_down"))
            unsupportedIf(flows == 0, "propagate_down");
        unsupportedIf(message.has("blobs"), "weights in its text");
        const auto described = [&](size_t index, const Shape& shape, const Filling& fill) {
            if (static_cast<int>(index) >= message.count("param"))
                return Parameter{shape, fill};
            const Message own = message.child("param", static_cast<int>(index));
            return Parameter{shape, fill, floatIn(own, "lr_mult"), floatIn(own, "decay_mult"),
                             std::string(own.text("name"))};
        };
        std::vector<size_t> statistics;
        TrainingCall call{{layer, inputs, builder_, size_t{2} << 30}, network_.isTraining_};
        call.noiseSeeds = partOf(batch_, IterationLow, 2, builder_);
        call.salt = generatorFor(network_.seed_, Draw::Dropout, number).next();
        call.parameter = [&](size_t index, const Shape& shape, const Filling& fill) {
            return blobOf(layer, index, described(index, shape, fill)).second;
        };
        call.statistic = [&](size_t index, const Shape& shape) {
            Parameter wanted = described(index, shape, fillingWith(0));
            wanted.rateFactor = 0;
            const auto [place, value] = blobOf(layer, index, wanted);
            statistics.push_back(place);
            return value;
        };
        call.setStatistic = [&](size_t index, const Value& next) {
            forward_.nextStatistics[statistics.at(index)] = next;
        };
        call.expectLabels = [&](const LabelRange& range) {
            if (const auto source = labelled_.find(inputs[1].tensor); source != labelled_.end())
                source->second->expectLabels(range);
        };
        return trainingImportOf(layer.type)(call);
    }

    void keep(const caffe::Layer& layer, const Values& outputs) {
        require(layer.outputCount <= static_cast<int>(outputs.size()), "it has too many tops");
        for (int port = 0; port < layer.outputCount; ++port) {
            const std::string top(layer.message.text("top", port));
            blobs_[top] = outputs[port];
            unread_.push_back(top);
        }
        for (int port = 0; port < static_cast<int>(outputs.size()); ++port) {
            const float weight = lossWeightOf(layer, port);
            if (weight == 0)
                continue;
            const Value term = builder_.elementwise(Expression::input(0) * weight, {totalOf(outputs[port], builder_)});
            loss_ = loss_ ? builder_.elementwise(Expression::input(0) + Expression::input(1), {*loss_, term}) : term;
        }
    }

    Network& network_;
    Value batch_;
    std::optional<Value> state_;
    Parameters& parameters_;
    GraphBuilder& builder_;
    Forward forward_;
    std::map<std::string, Value> blobs_;
    std::vector<std::string> unread_;
    std::map<TensorId, DataLayer*> labelled_;
    std::optional<Value> loss_;
    int dataStart_ = HeaderCount;
};

Network::Network(const std::string& file, bool isTraining, const std::optional<Message>& state,
                 const PictureDecoder& decode, std::uint64_t seed)
    : name_("'" + file + "'"), isTraining_(isTraining), seed_(seed) {
    Message::TextRemarks remarks;
    const Message net = caffe::parsedPrototxt(LoadedFile(file).view(), remarks);
    require(net.has("layer"), name_ + " has the `layers` of 2014. Training needs today's `layer`");
    Phase phase{isTraining ? "TRAIN" : "TEST"};
    phase.add(net.child("state"));
    if (state)
        phase.add(*state);
    std::set<std::string> names;
    for (int index = 0; index < net.count("layer"); ++index) {
        const Message message = net.child("layer", index);
        if (!phase.has(message))
            continue;
        caffe::Layer layer{
            {std::string(message.text("name")), std::string(message.text("type"))}, message, message.count("top")};
        layer.connectedOutputs = 1;
        require(layer.type != "Input" && !net.has("input"),
                name_ + " has an Input, as a network for deployment does. Training needs a Data or ImageData layer");
        require(isData(layer.type) || trainingImportOf(layer.type),
                "layer '" + layer.name + "' of " + name_ + " has the type '" + layer.type + "', which training lacks");
        require(names.insert(layer.name).second, name_ + " has two layers named '" + layer.name + "' in one phase");
        layers_.push_back(std::move(layer));
    }
    caffe::requireKnownSettings(name_, remarks);
    // Layers that name pictures and their targets must shuffle and crop alike, so all get one seed.
    for (const caffe::Layer& layer : layers_)
        if (isData(layer.type))
            data_.push_back(std::make_unique<DataLayer>(layer.message, isTraining, decode, seed));
    require(!data_.empty(), name_ + " has no Data or ImageData layer in the phase " + std::string(phase.name));
}

int Network::batchCount() const {
    return std::accumulate(data_.begin(), data_.end(), int{HeaderCount},
                           [](int sum, const auto& data) { return sum + data->floatCount(); });
}

std::function<void(float*)> Network::batchAt(std::uint64_t number) {
    std::vector<std::function<void(float*)>> parts;
    parts.reserve(data_.size());
    for (const auto& data : data_)
        parts.push_back(data->batchAt(number));
    return [this, parts = std::move(parts)](float* batch) {
        float* next = batch + HeaderCount;
        for (size_t index = 0; index < parts.size(); ++index)
            parts[index](std::exchange(next, next + data_[index]->floatCount()));
    };
}

Network::Forward Network::import(const Value& batch, const std::optional<Value>& state, Parameters& parameters,
                                 GraphBuilder& builder) {
    Import import(*this, batch, state, parameters, builder);
    for (size_t number = 0; number < layers_.size(); ++number)
        import.add(layers_[number], number);
    return import.finish();
}

} // namespace cv::ocl4dnn_ext::training
