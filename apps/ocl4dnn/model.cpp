#include "model.hpp"

#include "readers/read_model.hpp"
#include "report_text.hpp"
#include "support/net_builder.hpp"
#include "support/platform.hpp"
#include "text.hpp"

#include <opencv2/core/utils/logger.hpp>

#include <algorithm>
#include <charconv>
#include <climits>
#include <cstdlib>
#include <filesystem>

namespace tool {
namespace {

using cv::ocl4dnn_ext::detail::DeclaredInput;
using support::Shape;

// OpenCV logs several lines before it throws, and the exception alone makes our one.
class QuietOpenCV {
public:
    ~QuietOpenCV() { cv::utils::logging::setLogLevel(level_); }

private:
    cv::utils::logging::LogLevel level_ = cv::utils::logging::setLogLevel(cv::utils::logging::LOG_LEVEL_SILENT);
};

Shape parseShape(const std::string& text) {
    Shape shape;
    double elements = 1;
    for (size_t start = 0; start <= text.size();) {
        const size_t end = std::min(text.find('x', start), text.size());
        int extent = 0;
        if (std::from_chars(text.data() + start, text.data() + end, extent).ptr != text.data() + end || extent <= 0)
            throw std::runtime_error("--shape takes positive sizes such as 1x3x300x300, not '" + text + "'");
        shape.push_back(extent);
        elements *= extent;
        start = end + 1;
    }
    if (elements > INT_MAX)
        throw std::runtime_error("--shape " + text + " is larger than OpenCV's blobs can be");
    return shape;
}

std::string describe(const std::vector<Shape>& shapes) {
    std::vector<std::string> texts;
    for (const Shape& shape : shapes) {
        std::vector<std::string> extents;
        for (const int extent : shape)
            extents.push_back(std::to_string(extent));
        texts.push_back(joined(extents, "x"));
    }
    return joined(texts, ", ");
}

// A batch of any size is a batch of one.
Shape declaredShape(const DeclaredInput& input, bool isAlone) {
    Shape shape = input.shape.value_or(Shape{0, 0});
    shape.resize(std::max<size_t>(shape.size(), 1));
    shape[0] = std::max(shape[0], 1);
    if (std::count(shape.begin(), shape.end(), 0) != 0)
        throw std::runtime_error(isAlone ? "the model declares no input shape; give one, such as --shape 1x3x300x300"
                                         : "the model declares no shape for its input '" + input.name +
                                               "'; give --shape NAME=1x3x300x300 for each");
    return shape;
}

} // namespace

Model::Model(ModelArguments arguments) : arguments_(std::move(arguments)) {
    for (const std::string& file : {arguments_.model, arguments_.config})
        if (!file.empty())
            requireFile(file);
    cv::dnn::Net net = read();
    const QuietOpenCV quiet;
    chooseInputs(net);
    try {
        // Shapes may depend on their values.
        if (std::any_of(inputs_.begin(), inputs_.end(), std::mem_fn(&DeclaredInput::holdsIntegers)))
            setInputs(net, seededInputs());
        for (const int layer : net.getUnconnectedOutLayers())
            support::layerShapes(net, shapes_, layer);
    } catch (const cv::Exception& error) {
        throw std::runtime_error("the model does not take the input " + describe(shapes_) + ": " + messageOf(error));
    }
}

void Model::chooseInputs(const cv::dnn::Net& net) {
    inputs_ = cv::ocl4dnn_ext::detail::inputsOf(net);
    shapes_.resize(inputs_.size());
    for (size_t input = 0; arguments_.shapes.empty() && input < inputs_.size(); ++input)
        shapes_[input] = declaredShape(inputs_[input], inputs_.size() == 1);
    for (const std::string& argument : arguments_.shapes) {
        const size_t equals = argument.rfind('=');
        const std::string name = equals == std::string::npos ? "" : argument.substr(0, equals);
        const int index = name.empty() ? 0 : net.getLayer(0)->outputNameToIndex(name);
        if (index < 0)
            throw std::runtime_error("the model has no input named '" + name + "'");
        if (arguments_.shapes.size() != shapes_.size() || !shapes_[index].empty())
            throw std::runtime_error("give --shape NAME=1x3x300x300 exactly once for each of the model's inputs");
        shapes_[index] = parseShape(argument.substr(equals == std::string::npos ? 0 : equals + 1));
    }
}

cv::dnn::Net Model::read() const {
    // Our readers' own warning must get through.
    std::optional<QuietOpenCV> quiet;
    if (std::exchange(hasBeenRead_, true) || !cv::ocl4dnn_ext::hasOwnReader(arguments_.model, arguments_.config))
        quiet.emplace();
    const std::string files = arguments_.model + (arguments_.config.empty() ? "" : " with " + arguments_.config);
    cv::dnn::Net net;
    try {
        net = cv::ocl4dnn_ext::detail::readForCpu(arguments_.model, arguments_.config);
    } catch (const cv::Exception& error) {
        throw std::runtime_error("cannot load " + files + ": " + messageOf(error));
    }
    if (net.empty())
        throw std::runtime_error("cannot load " + files + ": it has no layers");
    return net;
}

cv::ocl4dnn_ext::Options Model::options() const {
    cv::ocl4dnn_ext::Options options = optionsFor(arguments_);
    options.strict = arguments_.strict;
    return options;
}

Blobs Model::seededInputs() const {
    Blobs inputs;
    for (const Shape& shape : shapes_) {
        cv::Mat& values = inputs.emplace_back(support::randomTensor(shape, inputs.size() + 1));
        if (inputs_[inputs.size() - 1].holdsIntegers)
            std::transform(values.begin<float>(), values.end<float>(), values.begin<float>(),
                           [](float value) { return value > -0.5F; });
    }
    return inputs;
}

void Model::setInputs(cv::dnn::Net& net, const Blobs& inputs) const {
    for (size_t input = 0; input < inputs.size(); ++input)
        net.setInput(inputs[input], inputs_[input].name);
}

cv::ocl4dnn_ext::Report Model::profile(const cv::ocl4dnn_ext::Options& options) const {
    cv::dnn::Net net = read();
    const std::vector<cv::String> names = net.getUnconnectedOutLayersNames();
    cv::ocl4dnn_ext::accelerate(net, options);
    setInputs(net, seededInputs());
    std::vector<cv::Mat> outputs;
    net.forward(outputs, names);
    // A slow device gets fewer runs, so that they take about a second.
    const double oneRun = totalMicroseconds(cv::ocl4dnn_ext::profile(net, 1));
    return cv::ocl4dnn_ext::profile(net, static_cast<int>(std::clamp(1e6 / (oneRun + 1), 1.0, 50.0)));
}

void requireFile(const std::string& path) {
    if (std::error_code error; !std::filesystem::is_regular_file(support::pathOf(path), error))
        throw std::runtime_error("cannot read " + path + ": " + (error ? error.message() : "it is not a file"));
}

void ignoreBundleVariable() {
    support::setVariable("OPENCV_OCL4DNN_BUNDLE", nullptr);
}

cv::ocl4dnn_ext::Options optionsFor(const DeviceArguments& arguments) {
    cv::ocl4dnn_ext::Options options;
    options.device = arguments.device;
    options.precision = arguments.fp16 ? cv::ocl4dnn_ext::PRECISION_FP16 : cv::ocl4dnn_ext::PRECISION_FP32;
    options.subgroups = !arguments.noSubgroups;
    return options;
}

} // namespace tool
