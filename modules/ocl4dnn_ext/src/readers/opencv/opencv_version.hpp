// What differs between OpenCV 4.6 and later releases. OpenCV 5 has a class for shapes, scalars, and integer tensors.
#pragma once

#include "graph/shape.hpp"

#include <opencv2/dnn.hpp>

#include <utility>

#define OCL4DNN_TYPED_TENSORS (CV_VERSION_MAJOR >= 5)

namespace cv::ocl4dnn_ext {

inline constexpr int softmaxDefaultAxis = CV_VERSION_MAJOR == 4 && CV_VERSION_MINOR < 9 ? 1 : -1;
// Until then `transA` and `transB` were only notes that the ONNX importer left.
inline constexpr bool innerProductCanTranspose = CV_VERSION_MAJOR > 4 || CV_VERSION_MINOR >= 7;

#if OCL4DNN_TYPED_TENSORS

inline MatShape stockShape(const Shape& shape) {
    return shape.empty() ? MatShape::scalar() : MatShape(shape);
}

// `outputs` and `internals` come with the right sizes.
inline void inferTypes(const dnn::Layer& layer, const std::vector<int>& inputs, std::vector<int>& outputs,
                       std::vector<int>& internals) {
    const int outputCount = static_cast<int>(std::exchange(outputs, {}).size());
    const int internalCount = static_cast<int>(std::exchange(internals, {}).size());
    layer.getTypes(inputs, outputCount, internalCount, outputs, internals);
}

// The type in which layers get an input that the program gave as `type`.
inline int inputTypeFor(int type) {
    return type == CV_16F ? CV_32F : type;
}

inline bool hidesItsLayers(const dnn::Net& net) {
    return net.getMainGraph() != nullptr;
}

#else

using dnn::MatShape;

inline MatShape stockShape(const Shape& shape) {
    return shape;
}

inline void inferTypes(const dnn::Layer& /*layer*/, const std::vector<int>& /*inputs*/, std::vector<int>& /*outputs*/,
                       std::vector<int>& /*internals*/) {}

inline int inputTypeFor(int /*type*/) {
    return CV_32F;
}

inline bool hidesItsLayers(const dnn::Net& /*net*/) {
    return false;
}

#endif

inline std::vector<MatShape> stockShapes(const std::vector<Shape>& shapes) {
    std::vector<MatShape> converted;
    for (const Shape& shape : shapes)
        converted.push_back(stockShape(shape));
    return converted;
}

// A scalar's is empty.
inline std::vector<Shape> ownShapes(const std::vector<MatShape>& shapes) {
    std::vector<Shape> converted;
    for (const MatShape& shape : shapes)
        converted.emplace_back(shape.begin(), shape.end());
    return converted;
}

inline Shape shapeOf(const Mat& blob) {
    return {blob.size.p, blob.size.p + blob.dims};
}

} // namespace cv::ocl4dnn_ext
