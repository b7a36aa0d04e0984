// Matrix products. One with constant weights is a convolution, whose weights are packed once.
#include "importers.hpp"
#include "ops/convolution/convolution.hpp"
#include "ops/matrix_product/matrix_product.hpp"

#include <utility>

namespace cv::ocl4dnn_ext {
namespace {

Value transposedIf(bool condition, const Value& matrices) {
    unsupportedIf(matrices.rank() < 2, "a vector for a matrix");
    Shape axes = identityOrder(matrices.rank());
    if (condition)
        std::swap(axes.back(), axes[axes.size() - 2]);
    return GraphBuilder::transposed(matrices, axes);
}

// alpha * left * right + beta * addend. The last operand is optional, and broadcasts.
Value generalProduct(const dnn::LayerParams& parameters, Values operands, const Shape& output, GraphBuilder& builder) {
    const Value left = transposedIf(parameters.get<bool>("transA", false), operands[0]);
    const Value right = transposedIf(parameters.get<bool>("transB", false), operands.at(1));
    const int columns = right.shape.back();
    float alpha = parameters.get<float>("alpha", 1);
    const float beta = parameters.get<float>("beta", 1);
    Value product;
    if (builder.isConstant(right) && right.rank() == 2) {
        std::vector<float> bias(columns);
        if (operands.size() > 2 && builder.isConstant(operands[2]) && operands[2].shape.back() == columns &&
            elementCount(operands[2].shape) == columns) {
            bias = scaledBy(builder.constantOf(operands[2]), beta).values();
            operands.pop_back();
        }
        Weights weights = scaledBy(builder.constantOf(transposedIf(true, right)), std::exchange(alpha, 1.0F));
        product = timesWeights(left, left.rank() - 1, std::move(weights), std::move(bias), output, builder);
    } else {
        product = timesTensor(left, right, output, builder);
    }
    if (operands.size() == 2)
        return builder.elementwise(Expression() * alpha, {product});
    unsupportedIf(operands[2].rank() > product.rank(), "an addend with more axes than the product");
    return builder.elementwise(Expression::input(0) * alpha + Expression::input(1) * beta,
                               {product, builder.withRank(operands[2], product.rank())});
}

Values importGeneralProduct(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    Values operands = operandsOf(layer, inputs, builder);
    if (operands.size() == 3) {
        unsupportedIf(layer.type == "Gemm" && !layer.parameters.get<bool>("have_bias", false), "an unused addend");
        if (inputs.size() == 2 && layer.parameters.get<bool>("constB", false))
            std::swap(operands[1], operands[2]);
        // OpenCV 4 keeps a vector as a column.
        if (layer.parameters.get<int>("real_ndims_C", -1) == 1)
            operands[2] = builder.reshaped(operands[2], {static_cast<int>(elementCount(operands[2].shape))});
    }
    return {generalProduct(layer.parameters, std::move(operands), layer.outputs[0], builder)};
}

Values importInnerProduct(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const dnn::LayerParams& parameters = layer.parameters;
    const std::vector<Mat>& blobs = parameters.blobs;
    const Shape& output = layer.outputs[0];
    const bool transposes = parameters.get<bool>("transA", false) || parameters.get<bool>("transB", false);
    unsupportedIf(parameters.get<bool>("is_matmul", false) || (transposes && innerProductCanTranspose) ||
                      inputs.size() != (blobs.empty() ? 2 : 1),
                  "this kind of product");
    if (blobs.empty())
        return {generalProduct({}, inputs, output, builder)};
    std::vector<float> bias =
        parameters.get<bool>("bias_term", true) ? valuesOf(blobs.at(1)) : std::vector<float>(output.back());
    return {timesWeights(inputs[0], axisOf(layer, "axis", 1), layer.weights[0], std::move(bias), output, builder)};
}

} // namespace

Importers productImporters() {
    const Importer general{importGeneralProduct,
                           "transA transB alpha beta constB constC have_bias real_ndims_C broadcast"};
    return {{"InnerProduct",
             {importInnerProduct, "num_output bias_term axis alpha beta transA transB broadcast transpose is_matmul"}},
            {"Gemm", general},
            {"MatMul", general}};
}

} // namespace cv::ocl4dnn_ext
