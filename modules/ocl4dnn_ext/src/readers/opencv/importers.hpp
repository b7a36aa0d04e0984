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
Importers normalizationImporters();
Importers productImporters();
Importers recurrentImporters();
Importers reductionImporters();
Importers resamplingImporters();

// Adds a convolution or a pooling over one or two spatial axes.
Value addWindowed(Operation operation, const Value& input, const Shape& output, GraphBuilder& builder);

// The input's axes from `axis` on are summed over. `weights` are [column][depth].
Value timesWeights(const Value& input, int axis, std::vector<float> weights, std::vector<float> bias,
                   const Shape& output, GraphBuilder& builder);

// Element i of the `size` along `axis` is the input's sourceOf(i), or `fill` where that is negative.
Value picked(const Value& input, int axis, int size, const std::function<int(int)>& sourceOf, GraphBuilder& builder,
             float fill = 0);

// Reduces `axes` to size 1.
Value reduced(const Value& input, const Shape& axes, Pooling::Kind kind, GraphBuilder& builder);
// The nearest order to the value's own in which `axes` are neighbours.
Shape orderJoining(const Value& value, const Shape& axes);

// The layer's inputs, and then its blobs as constants. Importers put a constant in either place.
Values operandsOf(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder);

// A blob's elements in order.
std::vector<float> valuesOf(const Mat& blob);
// Counts a negative axis from the end.
int axisOf(const SizedLayer& layer, const std::string& parameter, int fallback);
Shape integersOf(const dnn::DictValue& values);

} // namespace cv::ocl4dnn_ext
