#include "importers.hpp"
#include "ops/cumulative_sum/cumulative_sum.hpp"
#include "ops/pooling/pooling.hpp"
#include "ops/reduce/reduce.hpp"
#include "ops/unpool/unpool.hpp"

#include <opencv2/dnn/all_layers.hpp>

namespace cv::ocl4dnn_ext {
namespace {

// Indices reach OpenCV as floats.
void requireExactIndices(int count) {
    unsupportedIf(count > 1 << 24, "indices past 2^24");
}

Values importPooling(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    const dnn::LayerParams& parameters = layer.parameters;
    const std::map<std::string, Pooling::Kind> kinds{
        {"max", Pooling::Maximum}, {"ave", Pooling::Average}, {"sum", Pooling::Sum}};
    const std::string kind = toLowerCase(parameters.get<String>("pool", "max"));
    unsupportedIf(inputs.size() != 1, "regions of interest");
    unsupportedIf(kinds.count(kind) == 0, "the method " + kind);
    unsupportedIf(inputs[0].rank() != 3 && inputs[0].rank() != 4, "three spatial axes");

    layer.finalize();
    const auto& stock = dynamic_cast<const dnn::PoolingLayer&>(*layer.instance);
    const auto axis = [&](size_t index) {
        return WindowAxis{static_cast<int>(stock.kernel_size.at(index)), static_cast<int>(stock.strides.at(index)), 1,
                          static_cast<int>(stock.pads_begin.at(index))};
    };
    const bool isSignal = inputs[0].rank() == 3;
    Pooling pooling{kinds.at(kind), isSignal ? Window{{}, axis(0)} : Window{axis(0), axis(1)}, stock.avePoolPaddedArea,
                    isSignal ? 0 : static_cast<int>(stock.pads_end.at(0)),
                    static_cast<int>(stock.pads_end.at(isSignal ? 0 : 1))};
    Values outputs{addWindowed(pooling, inputs[0], layer.outputs[0], builder)};
    if (layer.outputs.size() > 1) {
        requireExactIndices(elementCount(inputs[0].shape, 2, inputs[0].shape.size()));
        pooling.kind = Pooling::IndexOfMaximum;
        outputs.push_back(
            builder.asFloats(addWindowed(pooling, inputs[0], layer.outputs[1], builder, {}, ElementType::Int32)));
    }
    return outputs;
}

Values importUnpool(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    return {unpooled(inputs[0], inputs.at(1), layer.outputs[0], builder)};
}

Shape axesOfReduce(const SizedLayer& layer) {
    const dnn::LayerParams& parameters = layer.parameters;
    const int rank = static_cast<int>(layer.inputs[0].size());
    Shape axes = identityOrder(rank);
    // Early releases move the axes to the end beforehand.
    if (parameters.has("deleted_dims"))
        return {axes.end() - parameters.get("deleted_dims").size(), axes.end()};
    if (parameters.has("axes") && parameters.get("axes").size() > 0)
        axes = integersOf(parameters.get("axes"));
    else
        unsupportedIf(parameters.get<bool>("noop_with_empty_axes", false), "no axes");
    for (int& axis : axes) {
        unsupportedIf(axis < -rank || axis >= rank, "an axis beyond its input's");
        axis += axis < 0 ? rank : 0;
    }
    return axes;
}

Values importReduce(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    struct Method {
        Reduction reduction;
        Expression after;
    };
    const Expression x;
    const std::map<std::string, Method> methods{{"sum", {SUM}},
                                                {"ave", {MEAN}},
                                                {"mean", {MEAN}},
                                                {"max", {MAXIMUM}},
                                                {"min", {MINIMUM}},
                                                {"l1", {SUM_OF_MAGNITUDES}},
                                                {"l2", {SUM_OF_SQUARES, apply(Function::Sqrt, {x})}},
                                                {"sum_square", {SUM_OF_SQUARES}},
                                                {"log_sum", {SUM, apply(Function::Log, {x})}},
                                                {"log_sum_exp", {LOG_SUM_EXP}}};
    const std::string name = toLowerCase(layer.parameters.get<String>("reduce"));
    unsupportedIf(methods.count(name) == 0, "the method " + name);
    unsupportedIf(inputs.size() != 1, "axes that come as an input");
    const Method& method = methods.at(name);
    const Value result = reduced(inputs[0], axesOfReduce(layer), method.reduction, builder);
    unsupportedIf(elementCount(result.shape) != elementCount(layer.outputs[0]), "an output of another size");
    return {builder.reshaped(builder.elementwise(method.after, {result}), layer.outputs[0])};
}

Values importArg(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    unsupportedIf(layer.parameters.get<int>("select_last_index", 0) == 1, "select_last_index");
    const int axis = axisOf(layer, "axis", 0);
    requireExactIndices(inputs[0].shape[axis]);
    const Reduction reduction = layer.parameters.get<String>("op") == "min" ? INDEX_OF_MINIMUM : INDEX_OF_MAXIMUM;
    return {builder.reshaped(builder.asFloats(reduced(inputs[0], {axis}, reduction, builder)), layer.outputs[0])};
}

Values importCumSum(const SizedLayer& layer, const Values& inputs, GraphBuilder& builder) {
    unsupportedIf(inputs.size() != 1, "an axis that comes as an input");
    const CumulativeSum sum{axisOf(layer, "axis", 0), layer.parameters.get<int>("exclusive", 0) == 1,
                            layer.parameters.get<int>("reverse", 0) == 1};
    return {summedCumulatively(inputs[0], sum, builder)};
}

} // namespace

Importers reductionImporters() {
    return {
        {"Pooling",
         {importPooling,
          windowParametersAnd(
              "pool global_pooling global_pooling_d global_pooling_h global_pooling_w ceil_mode ave_pool_padded_area "
              "round_mode count_include_pad storage_order indices_blob_id axes keepdims reduce")}},
        {"MaxUnpool",
         {importUnpool, "pool_k_h pool_k_w pool_stride_h pool_stride_w pool_pad_h pool_pad_w kernel_size stride pad "
                        "indices_blob_id"}},
        {"Reduce", {importReduce, "reduce axes keepdims noop_with_empty_axes deleted_dims target_dims"}},
        {"CumSum", {importCumSum, "axis exclusive reverse"}},
        {"Arg", {importArg, "op axis keepdims select_last_index"}}};
}

} // namespace cv::ocl4dnn_ext
