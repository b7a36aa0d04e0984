// Matrix products. One with constant weights is a convolution, and so gets its kernels and fusions.
#include "importers.hpp"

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

// As [outer][inner][row][column], where `outer` joins all the output's leading axes but one.
Shape asFourAxes(Shape shape, const Shape& output) {
    const size_t rank = std::max<size_t>(output.size(), 4);
    shape.insert(shape.begin(), rank - shape.size(), 1);
    const int outer = elementCount(shape, 0, rank - 3);
    unsupportedIf(outer != 1 && outer != elementCount(output, 0, output.size() - 3), "this broadcast");
    return {outer, shape[rank - 3], shape[rank - 2], shape[rank - 1]};
}

Value timesTensor(const Value& left, const Value& right, const Shape& output, GraphBuilder& builder) {
    unsupportedIf(static_cast<int>(output.size()) != std::max(left.rank(), right.rank()), "an output of another rank");
    Values operands;
    for (const Value& operand : {left, right})
        operands.push_back(builder.reshaped(builder.plain(operand), asFourAxes(operand.shape, output)));
    return builder.reshaped(builder.add(MatrixProduct(), operands, asFourAxes(output, output), identityOrder(4)),
                            output);
}

std::vector<float> scaled(std::vector<float> values, float factor) {
    for (float& value : values)
        value *= factor;
    return values;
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
            bias = scaled(builder.constantOf(operands[2]), beta);
            operands.pop_back();
        }
        std::vector<float> weights = scaled(builder.constantOf(transposedIf(true, right)), std::exchange(alpha, 1.0F));
        product = timesWeights(left, left.rank() - 1, std::move(weights), std::move(bias), output, builder);
    } else {
        product = timesTensor(left, right, output, builder);
    }
    if (operands.size() == 2)
        return alpha == 1 ? product : builder.elementwise({FIRST_ALONE, alpha}, {product});
    unsupportedIf(operands[2].rank() > product.rank(), "an addend with more axes than the product");
    return builder.elementwise({SUM, alpha, beta}, {product, builder.withRank(operands[2], product.rank())});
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
    return {timesWeights(inputs[0], axisOf(layer, "axis", 1), valuesOf(blobs[0]), std::move(bias), output, builder)};
}

} // namespace

Value timesWeights(const Value& input, int axis, std::vector<float> weights, std::vector<float> bias,
                   const Shape& output, GraphBuilder& builder) {
    const int rows = elementCount(input.shape, 0, axis);
    const int depth = elementCount(input.shape, axis, input.shape.size());
    const int columns = static_cast<int>(bias.size());
    unsupportedIf(weights.size() != bias.size() * depth || elementCount(output) != std::int64_t{rows} * columns,
                  "weights for another size of input");
    Convolution convolution{{}, 1, Weights(std::move(weights)), std::move(bias)};

    // A window as large as the image reads it as it lies.
    const bool readsImage = axis == 1 && input.order == channelsLast(4);
    if (readsImage)
        convolution.window = {{input.shape[2]}, {input.shape[3]}};
    const Value image =
        readsImage ? input : builder.reinterpreted(builder.plain(input), {rows, depth, 1, 1}, channelsLast(4));
    const Value product = builder.add(std::move(convolution), {image}, {rows, columns, 1, 1}, channelsLast(4));
    return builder.reinterpreted(product, output, identityOrder(output.size()));
}

Importers productImporters() {
    return {{"InnerProduct", importInnerProduct}, {"Gemm", importGeneralProduct}, {"MatMul", importGeneralProduct}};
}

} // namespace cv::ocl4dnn_ext
