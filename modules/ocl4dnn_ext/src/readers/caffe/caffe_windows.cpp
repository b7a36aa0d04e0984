// Caffe's convolutions, inner products and poolings.
#include "caffe_layers.hpp"
#include "ops/convolution/convolution.hpp"
#include "ops/pooling/pooling.hpp"

namespace cv::ocl4dnn_ext::caffe {
namespace {

// A setting along one spatial axis: from `stem`_h and `stem`_w, or from a list with one number or one for each axis.
int along(const Message& settings, const char* list, const char* stem, int axis, int fallback) {
    double number = fallback;
    if (const std::string own = stem ? stem + std::string(axis == 0 ? "_h" : "_w") : "";
        stem && settings.has(own.c_str()))
        number = settings.number(own.c_str());
    else if (settings.has(list))
        number = settings.number(list, std::min(axis, settings.count(list) - 1));
    constexpr int largest = 1 << 14;
    require(number >= (list == std::string("pad") ? 0 : 1) && number <= largest,
            "its " + std::string(list) + " is missing or out of range");
    return static_cast<int>(number);
}

WindowAxis windowAlong(const Message& settings, int axis) {
    return {along(settings, "kernel_size", "kernel", axis, 0), along(settings, "stride", "stride", axis, 1), 1,
            along(settings, "pad", "pad", axis, 0)};
}

template <bool IsTransposed>
Values importConvolution(const Call& call) {
    const Message settings = call.settings("convolution_param");
    const Value& input = call.input();
    unsupportedIf(integerIn(settings, "axis") != 1, "its channels on another axis than 1");
    const Mat stored = call.layer.blobs.empty() ? Mat() : call.layer.blobs[0];
    const bool filtersImages = stored.dims == 4 && stored.size[2] > 1 && stored.size[3] > 1;
    require(filtersImages ? input.rank() == 4 : input.rank() >= 3 && input.rank() <= 5,
            "it needs an input with 4 axes, as cv::dnn::blobFromImage makes it");
    const int columns = integerIn(settings, "num_output");
    const int groups = integerIn(settings, "group");
    require(groups > 0 && columns > 0 && columns % groups == 0, "its num_output must be a multiple of its group");
    require(input.shape[1] % groups == 0, "its group does not divide their channels");
    Shape filters = IsTransposed ? Shape{input.shape[1], columns / groups} : Shape{columns, input.shape[1] / groups};
    std::vector<double> output{1.0 * input.shape[0], 1.0 * columns};
    std::vector<WindowAxis> axes;
    for (int index = 0; index + 2 < input.rank(); ++index) {
        WindowAxis& axis = axes.emplace_back(windowAlong(settings, index));
        axis.dilation = along(settings, "dilation", nullptr, index, 1);
        const double reach = (axis.size - 1.0) * axis.dilation - 2 * axis.padding;
        const double steps = input.shape[index + 2] - 1;
        output.push_back(1 + (IsTransposed ? steps * axis.stride + reach : std::floor((steps - reach) / axis.stride)));
        filters.push_back(axis.size);
    }
    if (!IsTransposed && stored.dims == input.rank() && stored.size[0] == columns)
        require(stored.size[1] == filters[1],
                format("it needs %.0f channels. Check the blob's channel count and its NCHW order",
                       1.0 * stored.size[1] * groups));
    const Value weights = call.blob(0, filters);
    const auto bias = flagIn(settings, "bias_term") ? std::optional(call.blob(1, {columns})) : std::nullopt;
    return {
        (IsTransposed ? deconvolved : convolvedAlong)(input, axes, weights, bias, call.sized(output), call.builder)};
}

Values importInnerProduct(const Call& call) {
    const Message settings = call.settings("inner_product_param");
    const Value& input = call.input();
    const int axis = call.axis(settings.number("axis"));
    const int columns = integerIn(settings, "num_output");
    const int depth = elementCount(input.shape, axis, input.shape.size());
    std::vector<double> sizes(input.shape.begin(), input.shape.begin() + axis);
    sizes.push_back(columns);
    const Shape output = call.sized(sizes);
    const bool isTransposed = flagIn(settings, "transpose");
    const Value weights =
        transposedIf(isTransposed, call.blob(0, isTransposed ? Shape{depth, columns} : Shape{columns, depth}));
    std::vector<float> bias = flagIn(settings, "bias_term")
                                  ? call.builder.constantOf(call.blob(1, {columns})).values().copy()
                                  : std::vector<float>(columns);
    return {timesWeights(input, axis, call.builder.constantOf(weights), std::move(bias), output, call.builder)};
}

Values importPooling(const Call& call) {
    const Message settings = call.settings("pooling_param");
    const Value& input = call.input();
    unsupportedIf(settings.text("pool") == "STOCHASTIC", "the method STOCHASTIC");
    unsupportedIf(input.rank() != 4, "other than two spatial axes");
    const bool roundsUp = flagIn(settings, "ceil_mode") && settings.text("round_mode") == "CEIL";
    std::vector<double> sizes(input.shape.begin(), input.shape.end());
    std::vector<WindowAxis> axes;
    for (const int index : {0, 1}) {
        const int size = input.shape[index + 2];
        const WindowAxis& axis =
            axes.emplace_back(flagIn(settings, "global_pooling") ? WindowAxis{size} : windowAlong(settings, index));
        const double steps = (size + 2.0 * axis.padding - axis.size) / axis.stride;
        double& output = sizes[index + 2] = steps < 0 ? 0 : 1 + (roundsUp ? std::ceil(steps) : std::floor(steps));
        // The last window must start inside the image.
        if (axis.padding > 0 && (output - 1) * axis.stride >= size + axis.padding)
            --output;
    }
    const Shape output = call.sized(sizes);
    Pooling pooling{settings.text("pool") == "MAX" ? Pooling::Maximum : Pooling::Average,
                    {axes[0], axes[1]},
                    true,
                    axes[0].padding,
                    axes[1].padding};
    Values outputs{addWindowed(pooling, input, output, call.builder)};
    // As in OpenCV, one that no layer reads gives its indices too.
    if ((call.layer.outputCount > 1 || call.layer.connectedOutputs == 0) && pooling.kind == Pooling::Maximum) {
        unsupportedIf(elementCount(input.shape, 2, 4) > 1 << 24, "indices past 2^24");
        pooling.kind = Pooling::IndexOfMaximum;
        outputs.push_back(
            call.builder.asFloats(addWindowed(pooling, input, output, call.builder, {}, ElementType::Int32)));
    }
    return outputs;
}

} // namespace

LayerKinds windowLayers() {
    return {
        {"Convolution", {importConvolution<false>, true}},  {"ConvolutionDepthwise", {importConvolution<false>, true}},
        {"Deconvolution", {importConvolution<true>, true}}, {"DepthwiseConvolution", {importConvolution<false>, true}},
        {"InnerProduct", {importInnerProduct, true}},       {"Pooling", {importPooling}}};
}

} // namespace cv::ocl4dnn_ext::caffe
