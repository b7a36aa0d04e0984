// Read by OpenCV's binding generator, and compiled into cv2 ahead of the generated code.
#pragma once

#include <opencv2/ocl4dnn_ext.hpp>

namespace cv {
namespace ocl4dnn_ext {

// The Net inside a Python object. The generator would pass a copy, and the caller's Net would stay on the CPU.
struct NetReference {
    PyObject* object = nullptr;
    dnn::Net* net = nullptr;
};

/** @brief Makes `net` run on an OpenCL device, and returns it. */
CV_WRAP inline void accelerate(CV_IN_OUT NetReference& net, const Options& options = Options()) {
    accelerate(*net.net, options);
}

} // namespace ocl4dnn_ext
} // namespace cv
