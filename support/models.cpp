#include "support/models.hpp"

#include "support/files.hpp"
#include "support/opencv_version.hpp"
#include "support/platform.hpp"

#include <opencv2/imgproc.hpp>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>

namespace support {
namespace {

namespace fs = std::filesystem;

enum class Colours { Bgr, Rgb, Grey };

struct TrainedModel {
    std::string name;
    std::string weights;
    std::string configuration;
    cv::Size size;
    Colours colours;
    cv::Scalar mean;
    double scale;
    std::string firstPhoto;
};

const TrainedModel& findTrainedModel(const std::string& name) {
    // clang-format off
    static const std::vector<TrainedModel> models{
        {"mobilenet_ssd_voc_caffe", "MobileNetSSD_deploy.caffemodel", "MobileNetSSD_deploy.prototxt",
         {300, 300}, Colours::Bgr, cv::Scalar::all(127.5), 1 / 127.5, "voc_004545"},
        {"ssd_mobilenet_v1_face_tf", "weights.pb", "graph.pbtxt",
         {512, 512}, Colours::Rgb, {}, 1, "astronaut"},
        {"res10_face_ssd_tf", "opencv_face_detector_uint8.pb", "opencv_face_detector.pbtxt",
         {300, 300}, Colours::Bgr, {104, 177, 123}, 1, "astronaut"},
        {"yuface_v1", "yufacedetectnet-open-v1.caffemodel", "yufacedetectnet-open-v1.prototxt",
         {320, 240}, Colours::Bgr, {104, 117, 123}, 1, "astronaut"},
        {"wechat_qr_ssd", "detect.caffemodel", "detect.prototxt",
         {384, 384}, Colours::Grey, {}, 1 / 255.0, "qr_pasted_on_coffee"},
        {"squeezenet_v1_1", "squeezenet_v1.1.caffemodel", "deploy.prototxt",
         {227, 227}, Colours::Bgr, {104, 117, 123}, 1, "coffee"},
        {"yolo_fastest", "yolo-fastest-1.1.weights", "yolo-fastest-1.1.cfg",
         {320, 320}, Colours::Rgb, {}, 1 / 255.0, "astronaut"},
        {"yolox_nano", "yolox_nano.onnx", "", {416, 416}, Colours::Bgr, {}, 1, "voc_004545"},
        {"yunet", "yunet_n_320_320.onnx", "", {320, 320}, Colours::Bgr, {}, 1, "astronaut"},
    };
    // clang-format on
    for (const TrainedModel& model : models)
        if (model.name == name)
            return model;
    CV_Error(cv::Error::StsObjectNotFound, "no trained model is named " + name);
}

fs::path dataFolder() {
    const char* folder = std::getenv("OCL4DNN_TEST_DATA");
    return folder != nullptr ? folder : "";
}

//! The floats that end one of NumPy's files.
cv::Mat readNpy(const fs::path& file, const Shape& shape) {
    const std::string bytes = readText(file);
    cv::Mat tensor(shape, CV_32F);
    const size_t size = tensor.total() * tensor.elemSize();
    CV_Assert(bytes.size() > size && bytes.find("<f4") < bytes.size() - size);
    std::copy_n(bytes.end() - static_cast<std::ptrdiff_t>(size), size, tensor.data);
    return tensor;
}

//! The file itself, or a copy unpacked from FILE.xz.
fs::path unpacked(const fs::path& file) {
    if (fs::exists(file))
        return file;
    const std::string packed = file.string() + ".xz";
    if (!fs::exists(packed))
        CV_Error(cv::Error::StsObjectNotFound, file.string() + " is missing; check OCL4DNN_TEST_DATA");
    fs::path copy = scratchFolder() / (file.parent_path().filename().string() + "-" + file.filename().string());
    if (!fs::exists(copy))
        runCommand("xz --decompress --stdout " + shellQuoted(packed) + " > " + shellQuoted(copy.string()));
    return copy;
}

//! Photos are read as PPM because linking OpenCV's codecs would bring in a hundred libraries.
fs::path photoAsPpm(const std::string& name) {
    const fs::path photos = dataFolder() / "photos";
    if (fs::exists(photos / (name + ".ppm")))
        return photos / (name + ".ppm");
    fs::path converted = scratchFolder() / (name + ".ppm");
    if (!fs::exists(converted)) {
        const std::string script = shellQuoted(sourcePath("support/photos_to_ppm.py").string()) + " " +
                                   shellQuoted(photos.string()) + " " + shellQuoted(scratchFolder().string());
        // A distribution's cv2 is seen only by its own Python, which need not be first on the PATH.
        runCommand("/usr/bin/python3 " + script + " 2>/dev/null || python3 " + script);
    }
    return converted;
}

cv::Mat readRgbPhoto(const std::string& name) {
    const fs::path file = photoAsPpm(name);
    std::ifstream stream(file, std::ios::binary);
    std::string magic;
    int width = 0;
    int height = 0;
    int brightest = 0;
    stream >> magic >> width >> height >> brightest;
    if (!stream.ignore() || magic != "P6" || brightest != 255 || width <= 0 || height <= 0)
        CV_Error(cv::Error::StsParseError, file.string() + " is missing or is no 8-bit binary PPM");
    cv::Mat photo(height, width, CV_8UC3);
    if (!stream.read(photo.ptr<char>(), static_cast<std::streamsize>(photo.total() * 3)))
        CV_Error(cv::Error::StsParseError, file.string() + " is cut short");
    return photo;
}

cv::Mat photoBlob(const TrainedModel& model, int index, cv::Size size, bool isText = false) {
    static const std::array<const char*, photoCount> names{"astronaut",           "voc_004545", "voc_000456",
                                                           "qr_pasted_on_coffee", "camera",     "coffee",
                                                           "voc_000067",          "voc_001763", "chelsea"};
    const auto first = std::find(names.begin(), names.end(), model.firstPhoto) - names.begin();
    cv::Mat photo = readRgbPhoto(isText ? "text" : names[(first + index) % photoCount]);
    if (model.colours != Colours::Rgb)
        cv::cvtColor(photo, photo, model.colours == Colours::Bgr ? cv::COLOR_RGB2BGR : cv::COLOR_RGB2GRAY);
    return cv::dnn::blobFromImage(photo, model.scale, size, model.mean);
}

} // namespace

const Model::Source& Model::source() {
    if (!source_)
        source_ = open_();
    return *source_;
}

cv::Mat Model::input(cv::Size size, int batch, int first) {
    std::vector<cv::Mat> images;
    for (int index = first; index < first + batch; ++index)
        images.push_back(source().image(index, size));
    return joinBlobs(images);
}

Reference Model::reference(cv::Size size, int batch, int first) {
    if (const std::optional<Reference>& answer = source().answer)
        return *answer;
    std::vector<Reference> images;
    // One Net serves every picture, for they have one size.
    cv::dnn::Net net;
    for (int index = first; index < first + batch; ++index) {
        const std::tuple key{size.width, size.height, index};
        if (references_.count(key) == 0) {
            if (net.empty())
                net = freshNet();
            net.setInput(source().image(index, size));
            references_.emplace(key, cpuReference(net, {}, source().rules));
        }
        images.push_back(references_.at(key));
    }
    return joinReferences(images);
}

Model seededModel(const std::function<NetBuilder()>& make, cv::Size size) {
    const auto open = [make] {
        const NetBuilder builder = make();
        const auto noise = [](int index, cv::Size wanted) {
            return randomTensor({1, 3, wanted.height, wanted.width}, index + 1);
        };
        Model::Source source{[builder] { return builder.build(); }, noise, {}};
        if (builder.detects())
            source.rules = builder.detectionRules();
        return source;
    };
    return {size, open};
}

bool haveTestData() {
    return !dataFolder().empty();
}

bool canReadTrainedModel(const std::string& name) {
    return canRead(findTrainedModel(name).weights);
}

ModelFiles trainedFiles(const std::string& name) {
    const TrainedModel& model = findTrainedModel(name);
    const fs::path folder = dataFolder() / "models" / model.name;
    return {unpacked(folder / model.weights).string(),
            model.configuration.empty() ? "" : (folder / model.configuration).string()};
}

Model trainedModel(const std::string& name) {
    const TrainedModel& model = findTrainedModel(name);
    const auto open = [&model] {
        const auto load = [files = trainedFiles(model.name)] { return readNet(files.weights, files.configuration); };
        return Model::Source{load, [&model](int index, cv::Size size) { return photoBlob(model, index, size); },
                             detectionRulesOf(load())};
    };
    return {model.size, open};
}

cv::Mat photoAsBlob(int index, cv::Size size) {
    return photoBlob({"", "", "", size, Colours::Bgr, {}, 1, "astronaut"}, index, size, index == photoCount);
}

WorkedExample voiceDetector() {
    const fs::path folder = dataFolder() / "models" / "silero_vad_lstm";
    return {[folder] { return readNet((folder / "silero_vad_seq200.onnx").string()); },
            readNpy(folder / "input.npy", {200, 1, 1, 640}), readNpy(folder / "reference_numpy.npy", {200, 1, 1, 1})};
}

} // namespace support
