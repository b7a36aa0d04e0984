// For this project's own programs and tests. It is not installed, and any release may change it.
#ifndef OPENCV_OCL4DNN_EXT_PRIVATE_HPP
#define OPENCV_OCL4DNN_EXT_PRIVATE_HPP

#include <opencv2/ocl4dnn_ext.hpp>

#include <optional>

namespace cv::ocl4dnn_ext::detail {

// readNet() without its accelerate(), so no device is opened. What our readers read then runs on the operations' host
// references, which are slow.
CV_EXPORTS dnn::Net readForCpu(const String& model, const String& config = "", const String& framework = "");
CV_EXPORTS dnn::Net readForCpu(const String& framework, const std::vector<uchar>& model,
                               const std::vector<uchar>& config);

CV_EXPORTS bool isAccelerated(const dnn::Net& net);

// Each does the work of Net's method of that name more quickly, or else returns false. They take any Net.
CV_EXPORTS bool trySetInput(dnn::Net& net, InputArray blob, const String& name, double scale, const Scalar& mean);
CV_EXPORTS bool tryForward(dnn::Net& net, OutputArrayOfArrays outputs, const String& name);
CV_EXPORTS bool tryForward(dnn::Net& net, OutputArrayOfArrays outputs, const std::vector<String>& names);
// Brings the inputs that trySetInput() left on the device into the Net's own blobs.
CV_EXPORTS void fetchInputs(const dnn::Net& net);

// These four take a Net from readForCpu().
CV_EXPORTS bool isReadByUs(const dnn::Net& net);
// One in which an ONNX model's inner tensors can be asked for too.
CV_EXPORTS dnn::Net withEveryLayer(const dnn::Net& net);
// External weights, from the model's folder.
CV_EXPORTS std::vector<String> otherFilesOf(const dnn::Net& net);
// The same ONNX model and inputs through OpenCV's importer, if that gives a layer for each name.
CV_EXPORTS std::optional<dnn::Net> withOpenCvsLayers(const dnn::Net& net, const std::vector<uchar>& model,
                                                     const std::vector<String>& names);

struct DeclaredInput {
    String name;
    std::optional<std::vector<int>> shape; // 0 stands for any size
    bool holdsIntegers = false;
};
CV_EXPORTS std::vector<DeclaredInput> inputsOf(dnn::Net net);

struct DetectionLayer {
    String name;
    String scores; // the layer that gives them; empty for an input
    int classes = 0;
    int topK = -1;
    int keepTopK = -1;
    float scoreThreshold = 0;
    float overlapThreshold = 0;
    bool groupsByClass = false;
    bool inPixels = false;
};
// The first of the Net's outputs that is a DetectionOutput.
CV_EXPORTS std::optional<DetectionLayer> detectionLayerOf(dnn::Net net);

} // namespace cv::ocl4dnn_ext::detail

#endif
