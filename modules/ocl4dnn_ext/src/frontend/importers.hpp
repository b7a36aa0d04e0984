// One function for each type of OpenCV layer, which adds its operations to a graph.
#pragma once

#include "graph_builder.hpp"
#include "sized_layer.hpp"

namespace cv::ocl4dnn_ext {

// Thrown for a form of a layer that has no kernel. The message completes "TYPE with ...".
class Unsupported : public std::runtime_error {
public:
    using runtime_error::runtime_error;
};

inline void unsupportedIf(bool condition, const std::string& form) {
    if (condition)
        throw Unsupported(form);
}

using Values = std::vector<Value>;
using Importer = std::function<Values(const SizedLayer&, const Values& inputs, GraphBuilder&)>;
using Importers = std::map<std::string, Importer>;

Importers activationImporters();
Importers arithmeticImporters();
Importers convolutionImporters();
Importers detectionImporters();
Importers layoutImporters();
Importers reductionImporters();

// Adds a convolution or a pooling over one or two spatial axes.
Value addWindowed(Operation operation, const Value& input, const Shape& output, GraphBuilder& builder);

// A blob's elements in order.
std::vector<float> valuesOf(const Mat& blob);
// Counts a negative axis from the end.
int axisOf(const SizedLayer& layer, const std::string& parameter, int fallback);
Shape integersOf(const dnn::DictValue& values);

} // namespace cv::ocl4dnn_ext
