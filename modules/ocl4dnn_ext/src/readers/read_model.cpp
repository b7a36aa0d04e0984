#include "read_model.hpp"

#include "common/error.hpp"
#include "common/platform.hpp"
#include "readers/caffe/caffe_reader.hpp"
#include "readers/onnx/onnx_reader.hpp"
#include "readers/opencv/stock_import.hpp"

namespace cv::ocl4dnn_ext {
namespace {

std::string extensionOf(const std::string& file) {
    return toLowerCase(pathOf(file).extension().string());
}

std::string frameworkOf(const std::string& model, const std::string& config) {
    static const auto& known = *new std::map<std::string, std::string>{
        {".onnx", "onnx"},     {".caffemodel", "caffe"}, {".prototxt", "caffe"},  {".tflite", "tflite"},
        {".pb", "tensorflow"}, {".pbtxt", "tensorflow"}, {".weights", "darknet"}, {".cfg", "darknet"}};
    // A label map is a .pbtxt too.
    if (extensionOf(config) == ".caffemodel")
        return "caffe";
    for (const std::string& file : {model, config})
        if (const auto found = known.find(extensionOf(file)); found != known.end())
            return found->second;
    return "";
}

bool isOurs(const std::string& framework) {
    return framework == "caffe" || framework == "onnx";
}

ReadModel readOwn(const std::string& framework, const std::optional<ModelFile>& model,
                  const std::optional<ModelFile>& config, const std::function<dnn::Net()>& readStock) {
    bool hasOtherFiles = false;
    try {
        require(framework == "caffe" ? config.has_value() : model.has_value(),
                framework == "caffe" && model ? model->name + " needs its .prototxt" : "no model was given");
        std::unique_ptr<FileReader> reader = framework == "caffe" ? readCaffe(config.value(), model ? &*model : nullptr)
                                                                  : readOnnx(model.value(), hasOtherFiles);
        reader->tryDeclaredSizes();
        return reader;
    } catch (const Unsupported& form) {
        // OpenCV 4.6 crashes on external weights.
        if (const std::optional<dnn::Net> net = hasOtherFiles ? std::nullopt : tryStockImport(readStock)) {
            logWarning(std::string(form.what()) + ", so OpenCV's importer reads the model");
            return *net;
        }
        fail(form.what());
    } catch (const std::bad_alloc&) {
        fail("there is not enough memory to read " + (model ? model->name : config.value().name));
    }
}

} // namespace

bool hasOwnReader(const std::string& model, const std::string& config) {
    return isOurs(frameworkOf(model, config));
}

ReadModel readModelFiles(const std::string& model, const std::string& config, const std::string& framework) {
    const std::string kind = framework.empty() ? frameworkOf(model, config) : toLowerCase(framework);
    const bool isSwapped =
        kind == "caffe" && (extensionOf(model) == ".prototxt" || extensionOf(config) == ".caffemodel");
    const std::string& weights = isSwapped ? config : model;
    const std::string& description = isSwapped ? model : config;
    const auto readStock = [&] { return importStockFiles(weights, description, kind); };
    if (!isOurs(kind)) {
        for (const std::string& file : {model, config})
            if (!file.empty())
                sizeOfFile(pathOf(file));
        return readStock();
    }
    std::deque<std::string> contents;
    const auto loaded = [&](const std::string& file) -> std::optional<ModelFile> {
        if (file.empty())
            return std::nullopt;
        const std::uintmax_t bytes = sizeOfFile(pathOf(file));
        require(bytes <= largestModelFile, "'" + file + "' is larger than the 2 GiB that a model's file may have");
        return ModelFile{"'" + file + "'", contents.emplace_back(readFilePart(pathOf(file), 0, bytes)), pathOf(file)};
    };
    const std::optional<ModelFile> first = loaded(weights);
    return readOwn(kind, first, kind == "caffe" ? loaded(description) : std::nullopt, readStock);
}

ReadModel readModelBuffers(const std::string& framework, const std::vector<uchar>& model,
                           const std::vector<uchar>& config) {
    const std::string kind = toLowerCase(framework);
    const auto readStock = [&] { return importStockBuffers(kind, model, config); };
    if (!isOurs(kind))
        return readStock();
    const auto viewed = [](const std::vector<uchar>& buffer, const std::string& name) -> std::optional<ModelFile> {
        require(buffer.size() <= largestModelFile, name + " is larger than the 2 GiB that it may have");
        if (buffer.empty())
            return std::nullopt;
        return ModelFile{name, {reinterpret_cast<const char*>(buffer.data()), buffer.size()}};
    };
    return readOwn(kind, viewed(model, "the model's buffer"), viewed(config, "the config's buffer"), readStock);
}

} // namespace cv::ocl4dnn_ext
