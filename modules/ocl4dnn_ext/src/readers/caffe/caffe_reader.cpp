#include "caffe_reader.hpp"

#include "caffe_layers.hpp"
#include "caffe_text.hpp"
#include "caffe_weights.hpp"
#include "common/error.hpp"

#include <set>

namespace cv::ocl4dnn_ext {
namespace caffe {
namespace {

// The old format's INNER_PRODUCT is today's InnerProduct.
std::string typeOfOld(std::string spelt) {
    spelt.erase(std::remove(spelt.begin(), spelt.end(), '_'), spelt.end());
    for (const auto& [type, kind] : layerKinds())
        if (toUpperCase(type) == spelt)
            return type;
    return spelt;
}

bool isOnlyForTraining(const Message& layer) {
    const auto countRules = [&](const char* field, std::string_view phase) {
        int count = 0;
        for (int index = 0; index < layer.count(field); ++index)
            count += layer.child(field, index).has("phase") && layer.child(field, index).text("phase") == phase;
        return count;
    };
    return countRules("exclude", "TEST") > 0 ||
           (layer.has("include") && countRules("include", "TRAIN") == layer.count("include"));
}

std::optional<Shape> declaredShape(const std::vector<double>& sizes) {
    if (sizes.empty() || sizes.size() > mostTensorAxes)
        return std::nullopt;
    Shape shape;
    for (const double size : sizes)
        shape.push_back(size > 0 && size <= INT_MAX ? static_cast<int>(size) : 0);
    return shape;
}

class CaffeReader final : public FileReader {
public:
    CaffeReader(const ModelFile& prototxt, const ModelFile* weights) : source_(prototxt.name) {
        Message::TextRemarks remarks;
        const Message net = parsedPrototxt(prototxt, remarks);
        layers_.push_back({{}, net});
        Wiring wiring;
        addOldInputs(net, wiring);
        const char* field = net.has("layer") ? "layer" : "layers";
        for (int index = 0; index < net.count(field); ++index) {
            const Message layer = net.child(field, index);
            const std::string type(layer.text("type"));
            if (type == "Input" && net.has("layer"))
                addInputs(layer, wiring);
            else if (!isOnlyForTraining(layer))
                addLayer(layer, net.has("layer") ? type : typeOfOld(type), wiring);
        }
        requireKnownSettings(source_, remarks);
        require(!inputs_.empty() && layers_.size() > 1, source_ + " has no input, or nothing but inputs");
        attachWeights(weights);
    }

    CaffeReader(const CaffeReader&) = default;

    std::unique_ptr<Reader> copy() const override { return std::make_unique<CaffeReader>(*this); }
    int layerCount() const override { return static_cast<int>(layers_.size()); }
    const ModelLayer& layer(int id) const override { return layers_[id]; }

    std::optional<DetectionOutput> detectionOf(int id) const override {
        return layers_[id].type == "DetectionOutput" ? std::optional(detectionSettingsOf(layers_[id])) : std::nullopt;
    }

private:
    struct Wiring {
        std::map<std::string, Pin> blobs;
        std::set<std::string> names{"", "_input"}; // that are taken; a Net has its own use for these two
        std::map<std::string, int> repeats;
    };

    void addInput(const std::string& name, const std::vector<double>& sizes, Wiring& wiring) {
        require(wiring.blobs.emplace(name, Pin{0, static_cast<int>(inputs_.size())}).second,
                source_ + " has two inputs named '" + name + "'");
        inputs_.push_back({name, declaredShape(sizes)});
    }

    void addOldInputs(const Message& net, Wiring& wiring) {
        const std::vector<double> sizes = net.numbers("input_dim");
        for (int index = 0; index < net.count("input"); ++index) {
            std::vector<double> own;
            if (index < net.count("input_shape"))
                own = net.child("input_shape", index).numbers("dim");
            else if (sizes.size() >= 4 * (index + size_t{1}))
                own.assign(sizes.begin() + 4 * index, sizes.begin() + 4 * (index + 1));
            addInput(std::string(net.text("input", index)), own, wiring);
        }
    }

    void addInputs(const Message& layer, Wiring& wiring) {
        const Message settings = layer.child("input_param");
        const int shapes = settings.count("shape");
        for (int index = 0; index < layer.count("top"); ++index)
            addInput(std::string(layer.text("top", index)),
                     shapes > 0 ? settings.child("shape", std::min(index, shapes - 1)).numbers("dim")
                                : std::vector<double>(),
                     wiring);
    }

    void addLayer(const Message& message, const std::string& type, Wiring& wiring) {
        const std::string name(message.text("name"));
        if (layerKinds().count(type) == 0)
            throw Unsupported("layer '" + name + "' of " + source_ + " has the unknown type '" + type + "'");
        const std::vector<std::string> bottoms = message.texts("bottom");
        const std::vector<std::string> tops = message.texts("top");
        require(!bottoms.empty() && (!tops.empty() || type == "Silence"),
                "layer '" + name + "' of " + source_ + " lacks its bottom or its top");
        // OpenCV makes a layer of each pair of a convolution's blobs, and names it after the top.
        if (type == "Convolution" && bottoms.size() == tops.size())
            for (size_t index = 0; index < tops.size(); ++index)
                connect({{tops[index], type}, message}, {bottoms[index]}, {tops[index]}, wiring);
        else
            connect({{name, type}, message}, bottoms, tops, wiring);
    }

    void connect(Layer layer, const std::vector<std::string>& bottoms, const std::vector<std::string>& tops,
                 Wiring& wiring) {
        for (const std::string& bottom : bottoms) {
            const auto source = wiring.blobs.find(bottom);
            require(source != wiring.blobs.end(), "layer '" + layer.name + "' of " + source_ + " reads '" + bottom +
                                                      "', which no earlier layer writes");
            layer.inputs.push_back(source->second);
            layers_[source->second.layer].connectedOutputs = 1;
        }
        layer.outputCount = static_cast<int>(tops.size());
        for (int port = 0; port < layer.outputCount; ++port)
            wiring.blobs[tops[port]] = {layerCount(), port};
        const std::string stem = layer.name;
        while (!wiring.names.insert(layer.name).second)
            layer.name = stem + "_" + std::to_string(++wiring.repeats[stem]);
        layers_.push_back(std::move(layer));
    }

    void attachWeights(const ModelFile* file) {
        StoredWeights stored = file ? readWeights(*file) : StoredWeights();
        for (size_t id = 1; id < layers_.size(); ++id) {
            Layer& layer = layers_[id];
            const std::string name(layer.message.text("name"));
            if (layer.message.has("blobs")) {
                layer.blobs = blobsOf(layer.message, source_);
            } else if (const auto found = stored.find(name); found != stored.end()) {
                // Layers of one name take their weights in turn.
                layer.blobs = found->second.front();
                if (found->second.size() > 1)
                    found->second.pop_front();
            }
            if (!layer.blobs.empty() || !layerKinds().at(layer.type).needsWeights)
                continue;
            require(file, source_ + " lacks weights for the layer '" + name + "'. Name its .caffemodel too");
            fail(file->name + " has no weights for the layer '" + name +
                 "': it is truncated, or belongs to another network");
        }
        rereadWeights();
    }

    Results import(const std::vector<Format>& inputs, GraphBuilder& builder) const override {
        Results results(layers_.size());
        for (const Format& input : inputs) {
            require(!input.shape.empty() && elementCount(input.shape) > 0, "an input is empty, or a scalar");
            requireRoom({input.shape.begin(), input.shape.end()}, "the input", largestBytes_);
            results[0].push_back({input, builder.input(input.shape)});
        }
        for (size_t id = 1; id < layers_.size(); ++id)
            results[id] = resultsOf(layers_[id], results, builder);
        return results;
    }

    std::vector<Result> resultsOf(const Layer& layer, const Results& earlier, GraphBuilder& builder) const {
        Call call{layer, {}, builder, largestBytes_};
        for (const Pin& pin : layer.inputs) {
            if (const Result& first = earlier[pin.layer][0]; !first.format.failure.empty())
                return {first};
            call.inputs.push_back(earlier[pin.layer][pin.port].value);
        }
        builder.setLayer(layer.name);
        const auto subject = [&] { return "layer '" + layer.name + "' (" + layer.type + ")"; };
        try {
            std::vector<Result> results;
            for (const Value& output : layerKinds().at(layer.type).import(call)) {
                call.sized({output.shape.begin(), output.shape.end()});
                results.push_back({{output.shape}, output});
            }
            require(static_cast<int>(results.size()) >= layer.outputCount, "it has too many tops");
            return results;
        } catch (const Unsupported& form) {
            throw Unsupported("there is no kernel for " + subject() + " with " + form.what());
        } catch (const Exception& error) {
            std::vector<Shape> shapes;
            for (const Value& input : call.inputs)
                shapes.push_back(input.shape);
            return {{Format::failed(subject() + " cannot take " + shapesText(shapes) + ": " + error.err)}};
        }
    }

    std::string source_;
    std::vector<Layer> layers_; // by id; the first only stands for the inputs
};

} // namespace
} // namespace caffe

std::unique_ptr<FileReader> readCaffe(const ModelFile& prototxt, const ModelFile* weights) {
    return std::make_unique<caffe::CaffeReader>(prototxt, weights);
}

} // namespace cv::ocl4dnn_ext
