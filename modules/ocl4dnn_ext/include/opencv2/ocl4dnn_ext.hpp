#ifndef OPENCV_OCL4DNN_EXT_HPP
#define OPENCV_OCL4DNN_EXT_HPP

#include <opencv2/dnn.hpp>

#include <functional>
#include <vector>

/** @defgroup ocl4dnn_ext OpenCL engine for cv::dnn::Net

Compiles a whole network for one OpenCL device, checks every kernel on that device before trusting it, and runs it
behind OpenCV's ordinary API.

@code
cv::dnn::Net net = cv::ocl4dnn_ext::readNet(model, config);
net.setInput(blob);
cv::Mat detections = net.forward();
@endcode
*/

namespace cv {
namespace ocl4dnn_ext {

//! @addtogroup ocl4dnn_ext
//! @{

enum Precision {
    PRECISION_FP32 = 0, //!< Matches the CPU target within 1e-4.
    PRECISION_FP16 = 1, //!< Half storage with FP32 sums; matches within 1e-2. A network that overflows runs in FP32.
};

struct CV_EXPORTS_W_SIMPLE Options {
    CV_WRAP Options() {} // NOLINT(modernize-use-equals-default): OpenCV's binding generator needs a body.

    //! In OpenCV's syntax, such as `NVIDIA:GPU:0`. Empty means `OPENCV_OPENCL_DEVICE`, or else the best GPU.
    CV_PROP_RW String device;
    CV_PROP_RW Precision precision = PRECISION_FP32;
    //! Throw rather than run any layer on the CPU.
    CV_PROP_RW bool strict = false;
    //! False forces the plain OpenCL C 1.2 kernels, as `OPENCV_OCL4DNN_SUBGROUPS=0` does.
    CV_PROP_RW bool subgroups = true;
    //! Empty means `OPENCV_OCL4DNN_CONFIG_PATH`, or else the user's cache directory.
    CV_PROP_RW String cacheDirectory;
    //! How long the first forward at each input size may search for faster kernels. Zero never searches.
    CV_PROP_RW double tuningSeconds = 0;
    //! Hears the share of the search that is done and the layer in hand. Returning false stops it and keeps its finds.
    std::function<bool(double fraction, const String& layer)> tuningProgress;
    //! A file of prebuilt kernels from `ocl4dnn bundle`. Empty means `OPENCV_OCL4DNN_BUNDLE`, or else none.
    CV_PROP_RW String bundle;
    //! In FP16, some frames also run in FP32, and tensors move to FP32 until the two agree. False turns that off, as
    //! `OPENCV_OCL4DNN_FP16_SAMPLING=0` does.
    CV_PROP_RW bool fp16Sampling = true;
};

/** @brief Makes `net` run on an OpenCL device.

Afterwards it is used as any Net. Copies of `net` that were made before the call stay as they were.

@throws cv::Exception if the Net is empty, no device can be had or the bundle is unusable; `net` is then unchanged.
*/
CV_EXPORTS_W void accelerate(CV_IN_OUT dnn::Net& net, const Options& options = Options());

/** @brief Reads a model into a Net that runs on an OpenCL device.

Caffe and ONNX files are read by this module, on every OpenCV release, and other formats by OpenCV's importers.
@param model A file such as an .onnx or a .caffemodel.
@param config The .prototxt or other text that the weights belong to, if the format has one.
@param options As for accelerate().
@throws cv::Exception if a file cannot be read or the model is unusable, and as accelerate() does.
*/
CV_EXPORTS_W dnn::Net readNet(const String& model, const String& config = "", const Options& options = Options());

//! The same from memory. `framework` is `onnx`, `caffe` or another name that cv::dnn::readNet knows.
CV_EXPORTS_W dnn::Net readNet(const String& framework, const std::vector<uchar>& model,
                              const std::vector<uchar>& config = std::vector<uchar>(),
                              const Options& options = Options());

//! One unit of a compiled network: some fused layers and the kernel that computes them.
struct CV_EXPORTS_W_SIMPLE StepReport {
    CV_PROP std::vector<String> layers;
    //! The kernel family and its parameters, or `cpu`.
    CV_PROP String kernel;
    //! `user tuning`, `shipped tuning`, `architecture tuning`, `cost model` or `bundle`; empty on the CPU.
    CV_PROP String origin;
    //! Why this step does not run its first choice: barred kernels, unusable tuning, or a layer left to the CPU.
    CV_PROP std::vector<String> fallbackReasons;
    //! Zero on the CPU.
    CV_PROP int launches = 0;
    //! Set by profile() alone.
    CV_PROP double microseconds = 0;
    //! Arithmetic rate over the device's FP32 peak, which matrix units and Winograd can exceed. Set by profile() alone.
    CV_PROP double shareOfPeak = 0;
};

struct CV_EXPORTS_W_SIMPLE Report {
    CV_PROP String device;
    CV_PROP String driver;
    //! The precision in use, which is FP32 after an overflow.
    CV_PROP Precision precision = PRECISION_FP32;
    //! Fallbacks that concern the whole network.
    CV_PROP std::vector<String> fallbackReasons;
    CV_PROP std::vector<StepReport> steps;
    CV_PROP int launches = 0;
    //! Device memory that holds packed weights.
    CV_PROP size_t weightBytes = 0;
    //! All other device memory.
    CV_PROP size_t workingBytes = 0;
};

//! Describes how an accelerated Net ran its last forward. Before the first one it names the device and has no steps.
CV_EXPORTS_W Report report(const dnn::Net& net);

//! As report(), and repeats the last forward `runs` times to give each step's median device time.
CV_EXPORTS_W Report profile(const dnn::Net& net, int runs = 20);

//! @}

} // namespace ocl4dnn_ext
} // namespace cv

#include <opencv2/ocl4dnn_ext/detector.hpp>

#endif
