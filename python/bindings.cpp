// The compiled half of the Python package. ocl4dnn_ext/_net.py is its only caller, and checks the arguments.
#include <opencv2/ocl4dnn_ext.hpp>

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/array.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include <atomic>
#include <mutex>

#include <unistd.h>

namespace nb = nanobind;
using namespace nb::literals;

namespace cv::ocl4dnn_ext {
namespace {

using Blob = nb::ndarray<nb::ro, nb::c_contig, nb::device::cpu>;
using FloatArray = nb::ndarray<nb::numpy, float>;
using Names = std::vector<std::string>;

[[noreturn]] void refuse(const std::string& message) {
    throw Exception(Error::StsError, message, "ocl4dnn_ext", "", 0);
}

// A driver's threads do not survive fork(), so a child that called into it would wait for ever.
std::atomic<pid_t> driverProcess = 0;

bool inheritedTheDriver() {
    return driverProcess != 0 && driverProcess != getpid();
}

//! A Net that opens its device only when it must, so that a process may read it just to hand it to others.
class LazyNet {
public:
    LazyNet(const dnn::Net& net, Options options)
        : net_(std::make_unique<dnn::Net>(net)), options_(std::move(options)) {}
    LazyNet(const LazyNet&) = delete;
    LazyNet& operator=(const LazyNet&) = delete;
    ~LazyNet() {
        if (isAccelerated_ && inheritedTheDriver())
            std::ignore = net_.release();
    }

    //! Calls `use` with the Net, while other Python threads run.
    template <typename Use>
    auto asItIs(const Use& use) {
        if (inheritedTheDriver())
            refuse("this process was forked from one that had used OpenCL, which drivers do not survive. "
                   "Start workers with multiprocessing.get_context('spawn')");
        const nb::gil_scoped_release release;
        const std::lock_guard lock(mutex_);
        return use(*net_);
    }

    template <typename Use>
    auto onDevice(const Use& use) {
        return asItIs([&](dnn::Net& net) {
            if (!isAccelerated_) {
                driverProcess = getpid();
                accelerate(net, options_);
                isAccelerated_ = true;
            }
            return use(net);
        });
    }

private:
    std::unique_ptr<dnn::Net> net_;
    Options options_;
    bool isAccelerated_ = false;
    std::mutex mutex_;
};

std::string textOf(const nb::bytes& path) {
    return {path.c_str(), path.size()};
}

void readInto(LazyNet* self, const nb::bytes& model, const nb::bytes& config, const std::string& framework,
              const std::string& device, int precision, bool strict, bool subgroups, const nb::bytes& cacheDirectory,
              double tuningSeconds) {
    Options options;
    options.device = device;
    options.precision = static_cast<Precision>(precision);
    options.strict = strict;
    options.subgroups = subgroups;
    options.cacheDirectory = textOf(cacheDirectory);
    options.tuningSeconds = tuningSeconds;
    const std::string modelPath = textOf(model);
    const std::string configPath = textOf(config);
    const nb::gil_scoped_release release;
#if CV_VERSION_MAJOR < 5
    new (self) LazyNet(dnn::readNet(modelPath, configPath, framework), std::move(options));
#else
    new (self) LazyNet(dnn::readNet(modelPath, configPath, framework, dnn::ENGINE_CLASSIC), std::move(options));
#endif
}

void setInput(LazyNet& self, const Blob& blob, const std::string& name, double scale,
              const std::array<double, 4>& mean) {
    std::vector<int> shape(blob.ndim());
    for (size_t axis = 0; axis < shape.size(); ++axis)
        shape[axis] = static_cast<int>(blob.shape(axis));
    const Mat view(shape, blob.dtype() == nb::dtype<uint8_t>() ? CV_8U : CV_32F, const_cast<void*>(blob.data()));
    self.asItIs([&](dnn::Net& net) {
        if (!name.empty() && net.getLayer(0)->outputNameToIndex(name) < 0)
            refuse("the Net has no input named '" + name + "'");
        net.setInput(view, name, scale, Scalar(mean[0], mean[1], mean[2], mean[3]));
    });
}

FloatArray arrayOwning(const Mat& values) {
    const nb::capsule owner(new Mat(values), [](void* mat) noexcept { delete static_cast<Mat*>(mat); });
    const std::vector<size_t> shape(values.size.p, values.size.p + values.dims);
    return {values.data, shape.size(), shape.data(), owner};
}

// The Net writes each frame over the last one, so the results are copied.
Mat floatCopyOf(const Mat& result) {
    Mat copy;
    result.convertTo(copy, CV_32F);
    return copy;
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
    const std::vector<Mat> copies = self.onDevice([&](dnn::Net& net) {
        for (const std::string& name : names)
            requireLayer(net, name);
        std::vector<Mat> results;
        net.forward(results, names);
        for (Mat& result : results)
            result = floatCopyOf(result);
        return results;
    });
    std::vector<FloatArray> arrays;
    for (const Mat& copy : copies)
        arrays.push_back(arrayOwning(copy));
    return arrays;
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

    nb::class_<LazyNet>(module, "Net", nb::is_final())
        .def("__init__", readInto, "model"_a, "config"_a, "framework"_a, "device"_a, "precision"_a, "strict"_a,
             "subgroups"_a, "cacheDirectory"_a, "tuningSeconds"_a)
        .def("setInput", setInput)
        .def("forwardOne", forwardOne)
        .def("forwardSeveral", forwardSeveral)
        .def("layerNames", [](LazyNet& self) { return self.asItIs([](dnn::Net& net) { return net.getLayerNames(); }); })
        .def(
            "outputNames",
            [](LazyNet& self) { return self.asItIs([](dnn::Net& net) { return net.getUnconnectedOutLayersNames(); }); })
        .def("report", [](LazyNet& self) { return fieldsOf(self.onDevice([](dnn::Net& net) { return report(net); })); })
        .def("profile", [](LazyNet& self, int runs) {
            return fieldsOf(self.onDevice([runs](dnn::Net& net) { return profile(net, runs); }));
        });
}

} // namespace
} // namespace cv::ocl4dnn_ext

NB_MODULE(_engine, module) {
    cv::ocl4dnn_ext::defineModule(module);
}
