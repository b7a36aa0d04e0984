#include "importers.hpp"

#include <opencv2/dnn/all_layers.hpp>

namespace cv::ocl4dnn_ext {
namespace {

template <typename Stock>
const Stock& as(const SizedLayer& layer) {
    return dynamic_cast<const Stock&>(*layer.instance);
}

Activation power(const SizedLayer& layer) {
    const auto& stock = as<dnn::PowerLayer>(layer);
    return {stock.power == 1 ? LINEAR : POWER, stock.scale, stock.shift, stock.power};
}

Activation exponential(const SizedLayer& layer) {
    const auto& stock = as<dnn::ExpLayer>(layer);
    const float logarithm = stock.base == -1 ? 1 : std::log(stock.base);
    return {EXPONENTIAL, stock.scale * logarithm, stock.shift * logarithm, 0};
}

Activation rectifier(const SizedLayer& layer) {
    return {RECTIFIER, as<dnn::ReLULayer>(layer).negativeSlope};
}

Importer applying(const std::function<Activation(const SizedLayer&)>& activationOf) {
    return [activationOf](const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
        Values outputs;
        for (const Value& input : inputs)
            outputs.push_back(builder.activated(input, activationOf(layer)));
        return outputs;
    };
}

// With a single slope, OpenCV makes a ReLU.
Values importNegativeSlopes(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    if (layer.instance.dynamicCast<dnn::ReLULayer>())
        return applying(rectifier)(layer, inputs, builder);
    std::vector<float> slopes = valuesOf(layer.parameters.blobs[0]);
    unsupportedIf(inputs[0].rank() < 2 || static_cast<int>(slopes.size()) != inputs[0].shape[1],
                  "slopes that are not one for each channel");
    Shape shape(inputs[0].rank(), 1);
    shape[1] = inputs[0].shape[1];
    return {builder.elementwise({NEGATIVE_SLOPE}, {inputs[0], builder.constant(shape, std::move(slopes))})};
}

// A Dropout that did not scale while training is made as a Power.
Values importIdentity(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    unsupportedIf(layer.type == "Dropout" && inputs.size() > 1, "a ratio that is not constant");
    return layer.instance.dynamicCast<dnn::PowerLayer>() ? applying(power)(layer, inputs, builder) : inputs;
}

// x * (1 + step) / 2, where `step` rises from -1 to 1.
Values gatedBy(const Value& step, const Value& input, GraphBuilder& builder) {
    return {builder.elementwise({PRODUCT, 1, 1, true, {LINEAR, 0.5F, 0, 0}}, {input, step, input})};
}

Values importGelu(const SizedLayer& /*layer*/, const Values& inputs, GraphBuilder& builder) {
    const Elementwise step{FIRST_ALONE, std::sqrt(0.5F), 1, false, {ERROR_FUNCTION, 0, 0, 0}};
    return gatedBy(builder.elementwise(step, {inputs[0]}), inputs[0], builder);
}

Values importApproximateGelu(const SizedLayer& /*layer*/, const Values& inputs, GraphBuilder& builder) {
    const Value& input = inputs[0];
    const Value one = builder.constant(Shape(input.rank(), 1), {1});
    const Value factor = builder.elementwise({PRODUCT, 0.044715F, 1, true}, {input, input, one});
    const Elementwise step{PRODUCT, std::sqrt(2 / static_cast<float>(CV_PI)), 1, false, {HYPERBOLIC_TANGENT, 0, 0, 0}};
    return gatedBy(builder.elementwise(step, {input, factor}), input, builder);
}

Importers withParameters() {
    return {
        {"ReLU", applying(rectifier)},
        {"Power", applying(power)},
        {"Exp", applying(exponential)},
        {"ReLU6", applying([](const SizedLayer& layer) {
             const auto& stock = as<dnn::ReLU6Layer>(layer);
             return Activation{RECTIFIER, 1, stock.minValue, stock.maxValue};
         })},
        {"ELU", applying([](const SizedLayer& layer) {
             return Activation{ELU, 1, as<dnn::ELULayer>(layer).alpha, 1};
         })},
        {"Celu", applying([](const SizedLayer& layer) {
             const float alpha = as<dnn::CeluLayer>(layer).alpha;
             unsupportedIf(alpha <= 0, "an alpha that is not positive");
             return Activation{ELU, 1, alpha, 1 / alpha};
         })},
        {"Selu", applying([](const SizedLayer& layer) {
             const auto& stock = as<dnn::SeluLayer>(layer);
             return Activation{ELU, stock.gamma, stock.gamma * stock.alpha, 1};
         })},
        {"HardSigmoid", applying([](const SizedLayer& layer) {
             const auto& stock = as<dnn::HardSigmoidLayer>(layer);
             return Activation{HARD_SIGMOID, stock.alpha, stock.beta, 0};
         })},
        {"ThresholdedRelu", applying([](const SizedLayer& layer) {
             return Activation{THRESHOLD, as<dnn::ThresholdedReluLayer>(layer).alpha, 0, 0};
         })},
        {"Shrink", applying([](const SizedLayer& layer) {
             const auto& stock = as<dnn::ShrinkLayer>(layer);
             return Activation{SHRINK, stock.lambd, stock.bias, 0};
         })},
        {"Gelu", importGelu},
        {"GeluApproximation", importApproximateGelu},
        {"PReLU", importNegativeSlopes},
        {"ChannelsPReLU", importNegativeSlopes},
        {"Dropout", importIdentity},
        {"Identity", importIdentity},
        {"Silence", importIdentity},
    };
}

} // namespace

Importers activationImporters() {
    // clang-format off
    constexpr std::pair<const char*, ActivationKind> withoutParameters[] = {
        {"AbsVal", ABSOLUTE}, {"Acos", ARC_COSINE}, {"Acosh", AREA_COSINE}, {"Asin", ARC_SINE}, {"Asinh", AREA_SINE},
        {"Atan", ARC_TANGENT}, {"Atanh", AREA_TANGENT}, {"BNLL", SOFTPLUS}, {"Ceil", CEILING}, {"Cos", COSINE},
        {"Cosh", HYPERBOLIC_COSINE}, {"Erf", ERROR_FUNCTION}, {"Floor", FLOOR}, {"HardSwish", HARD_SWISH},
        {"Log", LOGARITHM}, {"Mish", MISH}, {"Not", LOGICAL_NOT}, {"Reciprocal", RECIPROCAL}, {"Round", ROUND},
        {"Sigmoid", SIGMOID}, {"Sign", SIGN}, {"Sin", SINE}, {"Sinh", HYPERBOLIC_SINE}, {"Softplus", SOFTPLUS},
        {"Softsign", SOFTSIGN}, {"Sqrt", SQUARE_ROOT}, {"Swish", SWISH}, {"Tan", TANGENT},
        {"TanH", HYPERBOLIC_TANGENT}};
    // clang-format on
    Importers importers = withParameters();
    for (const auto& [type, kind] : withoutParameters)
        importers[type] = applying([activation = Activation{kind, 0, 0, 0}](const SizedLayer&) { return activation; });
    return importers;
}

} // namespace cv::ocl4dnn_ext
