// What the tests must do otherwise on OpenCV 5.
#pragma once

#include <opencv2/dnn.hpp>

#include <string>
#include <vector>

namespace support {

//! OpenCV 5 has no importer for Caffe or Darknet.
inline bool canRead(const std::string& model) {
    const std::string extension = model.substr(model.rfind('.') + 1);
    return CV_VERSION_MAJOR < 5 || (extension != "caffemodel" && extension != "weights");
}

//! Into the engine whose layers can be read.
inline cv::dnn::Net readNet(const std::string& model, const std::string& configuration = "") {
#if CV_VERSION_MAJOR < 5
    return cv::dnn::readNet(model, configuration);
#else
    return cv::dnn::readNet(model, configuration, "", cv::dnn::ENGINE_CLASSIC);
#endif
}

inline std::vector<int> shapeOf(const cv::Mat& tensor) {
    return {tensor.size.p, tensor.size.p + tensor.dims};
}

} // namespace support
