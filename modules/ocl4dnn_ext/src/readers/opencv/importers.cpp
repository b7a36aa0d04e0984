#include "importers.hpp"

namespace cv::ocl4dnn_ext {
namespace {

// What OpenCV's importers leave on any layer: their own notes, and Caffe's settings for training and for filling
// weights.
constexpr const char* anywhere =
    "has_dynamic_shapes depth torch_index consumed_inputs T engine type value min max mean std sparse variance_norm";

} // namespace

bool Importer::knows(const std::string& parameter) const {
    return !parameters || (" " + *parameters + " " + anywhere + " ").find(" " + parameter + " ") != std::string::npos;
}

const Importers& importers() {
    static const Importers& all = *[] {
        auto* joined = new Importers{{"Const", {}}};
        for (const auto group :
             {activationImporters, arithmeticImporters, convolutionImporters, detectionImporters, layoutImporters,
              normalizationImporters, productImporters, recurrentImporters, reductionImporters, resamplingImporters})
            joined->merge(group());
        return joined;
    }();
    return all;
}

std::string windowParametersAnd(const std::string& others) {
    return "kernel kernel_size kernel_h kernel_w stride stride_h stride_w pad pad_h pad_w pad_t pad_l pad_b pad_r "
           "pad_mode dilation dilation_h dilation_w " +
           others;
}

Values operandsOf(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    Values operands = inputs;
    for (size_t index = 0; index < layer.weights.size(); ++index) {
        const Mat& blob = layer.parameters.blobs[index];
        operands.push_back(builder.constant(blob.dims == 0 ? Shape{1} : shapeOf(blob), layer.weights[index]));
    }
    return operands;
}

int axisOf(const SizedLayer& layer, const std::string& parameter, int fallback) {
    const int rank = static_cast<int>(layer.inputs[0].size());
    const int axis = layer.parameters.get<int>(parameter, fallback);
    unsupportedIf(axis < -rank || axis >= rank, "an axis beyond its input's");
    return axis < 0 ? axis + rank : axis;
}

Shape integersOf(const dnn::DictValue& values) {
    Shape integers;
    for (int index = 0; index < values.size(); ++index)
        integers.push_back(values.get<int>(index));
    return integers;
}

} // namespace cv::ocl4dnn_ext
