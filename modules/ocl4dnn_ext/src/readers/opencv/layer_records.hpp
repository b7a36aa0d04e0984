// OpenCV's layers hide most of their parameters. So from the moment that this library loads, it sits in the layer
// factory and notes what each stock layer was made from.
#pragma once

#include <opencv2/dnn.hpp>

#include <optional>

namespace cv::ocl4dnn_ext {

// False for a class of the program's own, which it may also have registered under a stock name.
bool isOpenCvs(const dnn::Layer& layer);

// With the type that the factory was asked for. None for a user's own layer, for a type whose
// parameters we never need, and for a layer made before the library loaded.
std::optional<dnn::LayerParams> recordedParameters(const Ptr<dnn::Layer>& layer);

// As the factory makes it, for the library's own use. It gets no record, which would take longer than the layer does.
Ptr<dnn::Layer> unrecordedLayer(const std::string& type, dnn::LayerParams parameters);

// Throws a cv::Exception that names a public field which the program has changed.
void requireUneditedFields(const Ptr<dnn::Layer>& layer, const std::string& name, bool wasSetUp);

// Puts back what OpenCV's fusion has overwritten in the layer's present `blobs`.
void undoFusion(const dnn::LayerParams& record, std::vector<Mat>& blobs);

bool isRecordedType(const std::string& type);

} // namespace cv::ocl4dnn_ext
