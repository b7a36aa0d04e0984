// The compiled half of the Python package. The Python half is its only caller, and checks the arguments.
#include "arrays.hpp"
#include "cv2_bindings.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <functional>
#include <set>

using namespace nb::literals;

namespace cv::ocl4dnn_ext {
namespace {

using PendingDetections = std::shared_future<std::vector<Detection>>;

//! The same for a Detector.
class LazyDetector {
public:
    LazyDetector(LazyNet& net, DetectorSettings settings) : net_(net), settings_(std::move(settings)) {
        living_.insert(this);
    }
    LazyDetector(const LazyDetector&) = delete;
    LazyDetector& operator=(const LazyDetector&) = delete;
    ~LazyDetector() {
        living_.erase(this);
        if (inheritedTheDriver())
            std::ignore = detector_.release();
        const ReleasedGil released;
        detector_.reset();
    }

    template <typename Use>
    auto onDevice(const Use& use) {
        if (!isOpen_)
            net_.asItIs([&](const dnn::Net& net) { open(net); });
        return withoutGil([&] { return use(*detector_); });
    }

    static void closeAll() {
        for (LazyDetector* each : living_)
            each->detector_.reset();
    }

private:
    // The Net's lock lets one thread in at a time.
    void open(const dnn::Net& net) {
        if (isOpen_)
            return;
        driverProcess = getpid();
        detector_ = std::make_unique<Detector>(net, settings_, net_.options());
        isOpen_ = true;
    }

    static inline std::set<LazyDetector*>& living_ = *new std::set<LazyDetector*>; // guarded by the GIL
    LazyNet& net_;
    DetectorSettings settings_;
    std::unique_ptr<Detector> detector_;
    std::atomic<bool> isOpen_ = false;
};

// Python frees nothing that a daemon thread holds, and no thread may be in the driver while exit() takes it apart.
void leaveTheDriver() {
    if (driverProcess != getpid())
        return;
    ReleasedGil::waitForAll();
    LazyDetector::closeAll();
}

std::string textOf(const nb::bytes& path) {
    return {path.c_str(), path.size()};
}

void readInto(LazyNet* self, const nb::bytes& model, const nb::bytes& config, const std::string& framework,
              const std::string& device, int precision, bool strict, bool subgroups, const nb::bytes& cacheDirectory,
              double tuningSeconds, const nb::bytes& bundle, bool fp16Sampling, bool byOpenCv) {
    Options options;
    options.device = device;
    options.precision = static_cast<Precision>(precision);
    options.strict = strict;
    options.subgroups = subgroups;
    options.cacheDirectory = textOf(cacheDirectory);
    options.tuningSeconds = tuningSeconds;
    options.bundle = textOf(bundle);
    options.fp16Sampling = fp16Sampling;
    const std::string modelPath = textOf(model);
    const std::string configPath = textOf(config);
    const ReleasedGil released;
    new (self) LazyNet(byOpenCv ? dnn::readNet(modelPath, configPath, framework)
                                : detail::readForCpu(modelPath, configPath, framework),
                       std::move(options));
}

void setInput(LazyNet& self, const Blob& blob, const std::string& name, double scale,
              const std::array<double, 4>& mean) {
    self.asItIs([&](dnn::Net& net) {
        if (!name.empty() && net.getLayer(0)->outputNameToIndex(name) < 0)
            refuse("the Net has no input named '" + name + "'");
        const Mat values = viewOf(blob);
        const Scalar means(mean[0], mean[1], mean[2], mean[3]);
        if (!detail::trySetInput(net, values, name, scale, means))
            net.setInput(values, name, scale, means);
    });
}

// OpenCV's own error leaves the name out.
void requireLayer(const dnn::Net& net, const std::string& name) {
    if (net.getLayerId(name) < 0)
        refuse("the Net has no layer named '" + name + "'. getLayerNames() lists them");
}

FloatArray forwardOne(LazyNet& self, const std::string& name) {
    return arrayOwning(self.onDevice([&](dnn::Net& net) {
        if (!name.empty())
            requireLayer(net, name);
        return floatCopyOf(net.forward(name));
    }));
}

std::vector<FloatArray> forwardSeveral(LazyNet& self, const Names& names) {
    return arraysOwning(self.onDevice([&](dnn::Net& net) {
        for (const std::string& name : names)
            requireLayer(net, name);
        std::vector<Mat> results;
        if (!detail::tryForward(net, results, names))
            net.forward(results, names);
        return floatCopiesOf(results);
    }));
}

nb::dict fieldsOf(const Report& report) {
    nb::list steps;
    for (const StepReport& step : report.steps) {
        const nb::dict fields;
        fields["layers"] = step.layers;
        fields["kernel"] = step.kernel;
        fields["origin"] = step.origin;
        fields["fallbackReasons"] = step.fallbackReasons;
        fields["launches"] = step.launches;
        fields["microseconds"] = step.microseconds;
        fields["shareOfPeak"] = step.shareOfPeak;
        steps.append(fields);
    }
    nb::dict fields;
    fields["device"] = report.device;
    fields["driver"] = report.driver;
    fields["precision"] = static_cast<int>(report.precision);
    fields["fallbackReasons"] = report.fallbackReasons;
    fields["steps"] = steps;
    fields["launches"] = report.launches;
    fields["weightBytes"] = report.weightBytes;
    fields["workingBytes"] = report.workingBytes;
    return fields;
}

nb::list rowsOf(const std::vector<Detection>& detections) {
    nb::list rows;
    for (const auto& [classId, score, box] : detections)
        rows.append(nb::make_tuple(classId, score, nb::make_tuple(box.x, box.y, box.width, box.height)));
    return rows;
}

nb::list detect(LazyDetector& self, const Blob& frame) {
    return rowsOf(self.onDevice([&](Detector& detector) { return detector.detect(pictureIn(frame)); }));
}

PendingDetections submit(LazyDetector& self, const Blob& frame) {
    return self.onDevice([&](Detector& detector) { return detector.submit(pictureIn(frame)).share(); });
}

bool isDone(const PendingDetections& pending) {
    requireOwnDriver();
    return pending.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
}

void makeDetector(LazyDetector* self, LazyNet& net, const std::array<int, 2>& size, double scale,
                  const std::array<double, 3>& mean, bool swapRB, int channels, float minScore, int largestBatch,
                  int decoder, int fit, int padding, int frameFormat, float maxOverlap, int maxDetections,
                  const std::vector<int>& classes, int classCount) {
    new (self) LazyDetector(net, {{size[0], size[1]},
                                  scale,
                                  {mean[0], mean[1], mean[2]},
                                  swapRB,
                                  channels,
                                  minScore,
                                  largestBatch,
                                  static_cast<Decoder>(decoder),
                                  static_cast<Fit>(fit),
                                  padding,
                                  static_cast<FrameFormat>(frameFormat),
                                  maxOverlap,
                                  maxDetections,
                                  classes,
                                  classCount});
}

nb::dict fieldsOf(const DetectorSettings& settings) {
    nb::dict fields;
    fields["size"] = nb::make_tuple(settings.size.width, settings.size.height);
    fields["scale"] = settings.scale;
    fields["mean"] = nb::make_tuple(settings.mean[0], settings.mean[1], settings.mean[2]);
    fields["swapRB"] = settings.swapRB;
    fields["channels"] = settings.channels;
    fields["minScore"] = settings.minScore;
    fields["largestBatch"] = settings.largestBatch;
    fields["decoder"] = static_cast<int>(settings.decoder);
    fields["fit"] = static_cast<int>(settings.fit);
    fields["padding"] = settings.padding;
    fields["frameFormat"] = static_cast<int>(settings.frameFormat);
    fields["maxOverlap"] = settings.maxOverlap;
    fields["maxDetections"] = settings.maxDetections;
    fields["classes"] = settings.classes;
    fields["classCount"] = settings.classCount;
    return fields;
}

nb::dict settingsFor(LazyNet& self, int decoder) {
    return fieldsOf(
        self.describe([=](const dnn::Net& net) { return detectorSettingsFor(net, static_cast<Decoder>(decoder)); }));
}

void defineDetector(nb::module_& module) {
    module.def("defaultDetectorSettings", [] { return fieldsOf(DetectorSettings()); });
    module.def("detectorSettingsFor", settingsFor);

    nb::class_<PendingDetections>(module, "PendingDetections", nb::is_final())
        .def("done", isDone)
        .def("result", [](const PendingDetections& self) { return rowsOf(withoutGil([self] { return self.get(); })); });

    nb::class_<LazyDetector>(module, "Detector", nb::is_final())
        .def("__init__", makeDetector, "net"_a, "size"_a, "scale"_a, "mean"_a, "swapRB"_a, "channels"_a, "minScore"_a,
             "largestBatch"_a, "decoder"_a, "fit"_a, "padding"_a, "frameFormat"_a, "maxOverlap"_a, "maxDetections"_a,
             "classes"_a, "classCount"_a, nb::keep_alive<1, 2>())
        .def("classCount", [](LazyDetector& self) { return self.onDevice(std::mem_fn(&Detector::classCount)); })
        .def("detect", detect)
        .def("submit", submit)
        .def("warmUp", [](LazyDetector& self) { self.onDevice(std::mem_fn(&Detector::warmUp)); })
        .def("report", [](LazyDetector& self) { return fieldsOf(self.onDevice(std::mem_fn(&Detector::report))); });
}

void raiseAs(const std::exception_ptr& thrown, void* type) {
    try {
        std::rethrow_exception(thrown);
    } catch (const Exception& error) {
        // The text may quote a path or a damaged file, and so need not be UTF-8.
        const nb::object text = nb::steal(PyUnicode_DecodeFSDefault(error.err.c_str()));
        PyErr_SetObject(static_cast<PyObject*>(type), text.ptr());
    }
}

void defineModule(nb::module_& module) {
    PyObject* error = PyErr_NewExceptionWithDoc("ocl4dnn_ext.error", "A failure in OpenCV or in the engine.",
                                                PyExc_RuntimeError, nullptr);
    module.attr("error") = nb::handle(error);
    nb::register_exception_translator(raiseAs, error);
    // A daemon thread may well hold a Net at exit.
    nb::set_leak_warnings(false);
    Py_AtExit(leaveTheDriver);

    nb::class_<LazyNet>(module, "Net", nb::is_final())
        .def("__init__", readInto, "model"_a, "config"_a, "framework"_a, "device"_a, "precision"_a, "strict"_a,
             "subgroups"_a, "cacheDirectory"_a, "tuningSeconds"_a, "bundle"_a, "fp16Sampling"_a, "byOpenCv"_a)
        .def("setInput", setInput)
        .def("forwardOne", forwardOne)
        .def("forwardSeveral", forwardSeveral)
        .def("layerNames",
             [](LazyNet& self) { return self.describe([](dnn::Net& net) { return net.getLayerNames(); }); })
        .def(
            "outputNames",
            [](LazyNet& self) { return self.asItIs([](dnn::Net& net) { return net.getUnconnectedOutLayersNames(); }); })
        .def("useOpenCvsLayers", &LazyNet::useOpenCvsLayers)
        .def("otherFiles", [](LazyNet& self) { return self.describe(detail::otherFilesOf); })
        .def("report", [](LazyNet& self) { return fieldsOf(self.onDevice([](dnn::Net& net) { return report(net); })); })
        .def("profile", [](LazyNet& self, int runs) {
            return fieldsOf(self.onDevice([runs](dnn::Net& net) { return profile(net, runs); }));
        });
}

} // namespace
} // namespace cv::ocl4dnn_ext

NB_MODULE(_engine, module) {
    cv::ocl4dnn_ext::defineModule(module);
    cv::ocl4dnn_ext::defineDetector(module);
    cv::ocl4dnn_ext::defineForCv2(module);
}
