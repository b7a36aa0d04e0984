#include "layers.hpp"
#include "ops/softmax/softmax.hpp"
#include "training/gradients/gradients.hpp"

namespace cv::ocl4dnn_ext::training {
namespace {

Expression x(int input = 0) {
    return Expression::input(input);
}

std::optional<int> ignoredLabelIn(const Message& settings) {
    return settings.has("ignore_label") ? std::optional(integerIn(settings, "ignore_label")) : std::nullopt;
}

Expression unlessIgnored(std::optional<int> ignored, const Expression& label, const Expression& value) {
    return ignored
               ? apply(Function::Where, {apply(Function::Equal, {label, static_cast<float>(*ignored)}), 0.0F, value})
               : value;
}

// The sum of the terms, divided as one of Caffe's normalizations says.
Value normalized(const Value& terms, const Value& labels, std::optional<int> ignored, std::string_view mode,
                 GraphBuilder& builder) {
    const Value sum = totalOf(terms, builder);
    if (mode == "VALID" && ignored)
        return builder.elementwise(
            x() / apply(Function::Maximum, {x(1), 1.0F}),
            {sum, totalOf(builder.elementwise(unlessIgnored(ignored, x(), 1.0F), {labels}), builder)});
    const int count = mode == "NONE" ? 1 : mode == "BATCH_SIZE" ? labels.shape[0] : elementCount(labels.shape);
    return builder.elementwise(x() * (1 / static_cast<float>(count)), {sum});
}

std::string_view normalizationIn(const Message& settings, std::string_view usual) {
    if (settings.has("normalization"))
        return settings.text("normalization");
    return !settings.has("normalize") ? usual : flagIn(settings, "normalize") ? "VALID" : "BATCH_SIZE";
}

// All three are [outer][class][inner], or broadcast to that.
struct Classification {
    Value scores;
    Value labels;
    Value classes;
};

Classification classificationOf(const TrainingCall& call, int axis, std::optional<int> ignored) {
    require(call.inputs.size() == 2, "it takes two bottoms: scores and labels");
    const Shape& shape = call.inputs[0].shape;
    const Shape folded{elementCount(shape, 0, axis), shape[axis], elementCount(shape, axis + 1, shape.size())};
    require(elementCount(call.inputs[1].shape) == folded[0] * folded[2], "it needs one label for each set of scores");
    call.expectLabels({call.layer.name, folded[1], ignored});
    const Shape classes = identityOrder(folded[1]);
    return {call.builder.reshaped(call.inputs[0], folded),
            call.builder.reshaped(call.inputs[1], {folded[0], 1, folded[2]}),
            call.builder.constant({1, folded[1], 1}, std::vector<float>(classes.begin(), classes.end()))};
}

Expression ofRightClass(const Expression& value) {
    return apply(Function::Where, {apply(Function::Equal, {x(1), x(2)}), value, 0.0F});
}

Value targetsOf(const TrainingCall& call) {
    require(call.inputs.size() == 2 && elementCount(call.inputs[0].shape) == elementCount(call.inputs[1].shape) &&
                call.inputs[0].shape[0] == call.inputs[1].shape[0],
            "it takes two bottoms of one size");
    return call.inputs[1].shape == call.inputs[0].shape ? call.inputs[1]
                                                        : call.builder.reshaped(call.inputs[1], call.inputs[0].shape);
}

} // namespace

Value totalOf(const Value& value, GraphBuilder& builder) {
    return builder.reshaped(summedOver(value, identityOrder(value.rank()), builder), {1});
}

Values importSoftmaxLoss(const TrainingCall& call) {
    const Message settings = call.settings("loss_param");
    const std::optional<int> ignored = ignoredLabelIn(settings);
    const auto [scores, labels, classes] =
        classificationOf(call, call.axis(call.settings("softmax_param").number("axis")), ignored);
    const Value logarithms =
        call.builder.add(Softmax{scores.positionOf(1), true}, {scores}, scores.shape, scores.order);
    const Value terms = call.builder.elementwise(unlessIgnored(ignored, x(1), ofRightClass(x() * -1.0F)),
                                                 {logarithms, labels, classes});
    return {normalized(terms, labels, ignored, normalizationIn(settings, "VALID"), call.builder)};
}

Values importEuclideanLoss(const TrainingCall& call) {
    const Value targets = targetsOf(call);
    const Value terms = call.builder.elementwise((x() - x(1)) * (x() - x(1)) * 0.5F, {call.inputs[0], targets});
    return {normalized(terms, targets, std::nullopt, "BATCH_SIZE", call.builder)};
}

Values importCrossEntropyLoss(const TrainingCall& call) {
    const Message settings = call.settings("loss_param");
    const std::optional<int> ignored = ignoredLabelIn(settings);
    const Value targets = targetsOf(call);
    const Value terms = call.builder.elementwise(
        unlessIgnored(ignored, x(1), apply(Function::Softplus, {x()}) - x() * x(1)), {call.inputs[0], targets});
    return {normalized(terms, targets, ignored, normalizationIn(settings, "BATCH_SIZE"), call.builder)};
}

// As in Caffe, a tie counts against the right class.
Values importAccuracy(const TrainingCall& call) {
    const Message settings = call.settings("accuracy_param");
    const std::optional<int> ignored = ignoredLabelIn(settings);
    GraphBuilder& builder = call.builder;
    const auto [scores, labels, classes] = classificationOf(call, call.axis(settings.number("axis")), ignored);
    const Value right = summedOver(builder.elementwise(ofRightClass(x()), {scores, labels, classes}), {1}, builder);
    const Value place = summedOver(builder.elementwise(ifLess(x(), x(1), 0.0F, 1.0F), {scores, right}), {1}, builder);
    const Value hits = builder.elementwise(
        unlessIgnored(ignored, x(1), ifLess(floatIn(settings, "top_k"), x(), 0.0F, 1.0F)), {place, labels});
    return {normalized(hits, labels, ignored, "VALID", builder)};
}

} // namespace cv::ocl4dnn_ext::training
