#include "layers.hpp"

#include "ops/convolution/convolution.hpp"
#include "training/gradients/gradients.hpp"
#include "training/kernels/operations.hpp"

namespace cv::ocl4dnn_ext::training {
namespace {

Expression x(int input = 0) {
    return Expression::input(input);
}

Values importAsInInference(const TrainingCall& call) {
    caffe::Call plain = call; // NOLINT(cppcoreguidelines-slicing)
    plain.learntBlob = [&](size_t index, const Shape& shape) {
        unsupportedIf(!call.layer.message.has("convolution_param"), "its kind of weights");
        return call.parameter(
            index, shape,
            fillingBy(call.settings("convolution_param").child(index == 0 ? "weight_filler" : "bias_filler")));
    };
    return caffe::layerKinds().at(call.layer.type).import(plain);
}

Values importInnerProduct(const TrainingCall& call) {
    const Message settings = call.settings("inner_product_param");
    GraphBuilder& builder = call.builder;
    const Value& input = call.input();
    const int axis = call.axis(settings.number("axis"));
    const int columns = integerIn(settings, "num_output");
    const int rows = elementCount(input.shape, 0, axis);
    const int depth = elementCount(input.shape) / rows;
    std::vector<double> sizes(input.shape.begin(), input.shape.begin() + axis);
    sizes.push_back(columns);
    const Shape output = call.sized(sizes);
    const bool isTransposed = flagIn(settings, "transpose");
    const Shape matrix = call.sized({1.0 * (isTransposed ? depth : columns), 1.0 * (isTransposed ? columns : depth)});
    const Value weights =
        transposedIf(isTransposed, call.parameter(0, matrix, fillingBy(settings.child("weight_filler"))));
    std::optional<Value> bias;
    if (flagIn(settings, "bias_term"))
        bias = call.parameter(1, {columns}, fillingBy(settings.child("bias_filler")));
    const auto asPixels = [&](const Value& value, int count) {
        return builder.reinterpreted(builder.plain(value), {count, depth, 1, 1}, channelsLast(4));
    };
    const Value sums =
        convolved(asPixels(input, rows), {}, asPixels(weights, columns), bias, {rows, columns, 1, 1}, builder);
    return {builder.reinterpreted(builder.ordered(sums, channelsLast(4)), output, identityOrder(output.size()))};
}

// It runs along `axes` of the first bottom's axes, or all that are left for -1, and broadcasts along the others.
Value parameterAlong(const TrainingCall& call, size_t index, int first, int axes, const Filling& fill) {
    const Shape& input = call.inputs[0].shape;
    const int left = static_cast<int>(input.size()) - first;
    require(axes >= -1 && axes <= left, "its num_axes is out of range");
    const Shape own(input.begin() + first, input.begin() + first + (axes < 0 ? left : axes));
    Shape shape(input.size(), 1);
    std::copy(own.begin(), own.end(), shape.begin() + first);
    return call.builder.reshaped(call.parameter(index, own.empty() ? Shape{1} : own, fill), shape);
}

Values importScale(const TrainingCall& call) {
    const Message settings = call.settings("scale_param");
    const bool hasBias = flagIn(settings, "bias_term");
    unsupportedIf(call.inputs.size() > 1 && hasBias, "both a second bottom and a bias");
    if (call.inputs.size() > 1)
        return importAsInInference(call);
    const auto blob = [&](size_t index, const Filling& fill) {
        return parameterAlong(call, index, call.axis(settings.number("axis")), integerIn(settings, "num_axes"), fill);
    };
    Values operands{call.input(),
                    blob(0, settings.has("filler") ? fillingBy(settings.child("filler")) : fillingWith(1))};
    if (hasBias)
        operands.push_back(blob(1, fillingBy(settings.child("bias_filler"))));
    return {call.builder.elementwise(hasBias ? x() * x(1) + x(2) : x() * x(1), operands)};
}

Values importBias(const TrainingCall& call) {
    if (call.inputs.size() > 1)
        return importAsInInference(call);
    const Message settings = call.settings("bias_param");
    const Value terms = parameterAlong(call, 0, call.axis(settings.number("axis")), integerIn(settings, "num_axes"),
                                       fillingBy(settings.child("filler")));
    return {call.builder.elementwise(x() + x(1), {call.input(), terms})};
}

Values importPrelu(const TrainingCall& call) {
    const Message settings = call.settings("prelu_param");
    const Value slopes =
        parameterAlong(call, 0, call.axis(1), flagIn(settings, "channel_shared") ? 0 : 1,
                       settings.has("filler") ? fillingBy(settings.child("filler")) : fillingWith(0.25F));
    return {call.builder.elementwise(apply(Function::LeakyRelu, {x(), x(1)}), {call.input(), slopes})};
}

Values importDropout(const TrainingCall& call) {
    const Message settings = call.settings("dropout_param");
    const float ratio = floatIn(settings, "dropout_ratio");
    require(ratio >= 0 && ratio < 1, "its dropout_ratio must be from 0 to below 1");
    if (!call.isTraining)
        return importAsInInference(call);
    const Value& input = call.input();
    const Value noise = call.builder.add(Noise{call.salt}, {call.noiseSeeds}, input.shape, input.order);
    const float scale = flagIn(settings, "scale_train") ? 1 / (1 - ratio) : 1;
    return {call.builder.elementwise(ifLess(x(1), ratio, 0.0F, x() * scale), {input, noise})};
}

// Its blobs are decaying sums of the means and of the variances, and the weight of those sums.
Values importBatchNorm(const TrainingCall& call) {
    const Message settings = call.settings("batch_norm_param");
    unsupportedIf(flagIn(settings, "scale_bias"), "scale_bias. Put a Scale layer after it");
    GraphBuilder& builder = call.builder;
    const Value& input = call.input();
    const int channels = input.shape[call.axis(1)];
    const Values kept{call.statistic(0, {channels}), call.statistic(1, {channels}), call.statistic(2, {1})};
    const Expression normalized = x() / apply(Function::Sqrt, {x(1) + floatIn(settings, "eps")});
    if (settings.has("use_global_stats") ? flagIn(settings, "use_global_stats") : !call.isTraining) {
        const auto average = [&](const Value& sums) {
            return builder.reshaped(
                builder.elementwise(apply(Function::Where, {x(1), x() / x(1), 0.0F}), {sums, kept[2]}),
                broadcastShape(input.shape, 1, channels));
        };
        return {builder.elementwise(normalized,
                                    {builder.elementwise(x() - x(1), {input, average(kept[0])}), average(kept[1])})};
    }
    Shape axes = identityOrder(input.rank());
    axes.erase(axes.begin() + 1);
    const float terms = static_cast<float>(elementCount(input.shape)) / static_cast<float>(channels);
    const auto meanOf = [&](const Value& value) {
        return builder.elementwise(x() * (1 / terms), {summedOver(value, axes, builder)});
    };
    const Value mean = meanOf(input);
    const Value deviation = builder.elementwise(x() - x(1), {input, mean});
    const Value variance = meanOf(builder.elementwise(x() * x(), {deviation}));
    const Expression decayed = x() * floatIn(settings, "moving_average_fraction");
    const float unbiasing = terms > 1 ? terms / (terms - 1) : 1;
    call.setStatistic(0, builder.elementwise(decayed + x(1), {kept[0], builder.reshaped(mean, {channels})}));
    call.setStatistic(
        1, builder.elementwise(decayed + x(1) * unbiasing, {kept[1], builder.reshaped(variance, {channels})}));
    call.setStatistic(2, builder.elementwise(decayed + 1.0F, {kept[2]}));
    return {builder.elementwise(normalized, {deviation, variance})};
}

} // namespace

TrainingImport trainingImportOf(const std::string& type) {
    static const std::map<std::string, TrainingImport> own{{"Accuracy", importAccuracy},
                                                           {"BatchNorm", importBatchNorm},
                                                           {"Bias", importBias},
                                                           {"Dropout", importDropout},
                                                           {"EuclideanLoss", importEuclideanLoss},
                                                           {"InnerProduct", importInnerProduct},
                                                           {"PReLU", importPrelu},
                                                           {"Scale", importScale},
                                                           {"SigmoidCrossEntropyLoss", importCrossEntropyLoss},
                                                           {"SoftmaxWithLoss", importSoftmaxLoss}};
    const auto found = own.find(type);
    return found != own.end() ? found->second : caffe::layerKinds().count(type) != 0 ? importAsInInference : nullptr;
}

} // namespace cv::ocl4dnn_ext::training
