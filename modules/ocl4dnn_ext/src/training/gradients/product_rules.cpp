// The rules of convolutions, products and poolings.
#include "ops/convolution/convolution.hpp"
#include "ops/matrix_product/matrix_product.hpp"
#include "ops/pooling/pooling.hpp"
#include "rules.hpp"
#include "training/kernels/operations.hpp"

#include <algorithm>

namespace cv::ocl4dnn_ext::training {
namespace {

// As a model names an image's axes, and back.
Value asModelImage(const Value& lying) {
    return GraphBuilder::transposed(lying, {0, 3, 1, 2});
}

Value asLying(const Value& image) {
    return GraphBuilder::transposed(image, channelsLast(4));
}

// [column][y][x][channel in group]
Value summedInParts(const Value& image, const Value& gradient, const WeightGradient& own, GraphBuilder& builder) {
    // Enough partial sums to fill a large GPU, each long enough to be worth storing and too short to lose digits.
    constexpr int wantedSums = 4 << 20;
    constexpr int fewestRows = 32;
    constexpr int mostRows = 1024;
    const int rows = elementCount(gradient.shape, 0, 3);
    Shape shape{1, own.window.taps(), image.shape[3] / own.groups, gradient.shape[3]};
    const auto parts = static_cast<int>(divideRoundingUp<std::int64_t>(wantedSums, elementCount(shape)));
    shape[0] = divideRoundingUp(rows, std::clamp(divideRoundingUp(rows, parts), fewestRows, mostRows));
    const Value sums = summedTo(builder.add(own, {image, gradient}, shape, identityOrder(4)),
                                {1, shape[1], shape[2], shape[3]}, builder);
    return GraphBuilder::transposed(builder.reshaped(sums, {own.window.y.size, own.window.x.size, shape[2], shape[3]}),
                                    {3, 0, 1, 2});
}

// [1][y][x][1], for an average.
Value shareOfEachTap(const Pooling& pooling, const Shape& image, const Shape& windows, GraphBuilder& builder) {
    const auto counted = [&](const WindowAxis& axis, int number, int size, int paddingAfter) {
        const int start = axis.inputPosition(number, 0);
        return pooling.countsPadding ? std::min(axis.size, size + paddingAfter - start)
                                     : std::min(start + axis.size, size) - std::max(start, 0);
    };
    std::vector<float> shares;
    for (int y = 0; y < windows[1]; ++y)
        for (int x = 0; x < windows[2]; ++x)
            shares.push_back(
                1 / static_cast<float>(std::max(counted(pooling.window.y, y, image[1], pooling.paddingBottom) *
                                                    counted(pooling.window.x, x, image[2], pooling.paddingRight),
                                                1)));
    return builder.constant({1, windows[1], windows[2], 1}, std::move(shares));
}

} // namespace

Value gradientOfMatrix(const Value& inputs, const Value& gradient, GraphBuilder& builder) {
    // So large a matrix fills a device with no parts, and the product core has the matrix units.
    constexpr int largeSide = 512;
    const Shape shape{gradient.shape[1], inputs.shape[1]};
    if (elementCount(shape) < largeSide * largeSide) {
        const auto asImage = [&](const Value& matrix) {
            return builder.reshaped(matrix, {matrix.shape[0], 1, 1, matrix.shape[1]});
        };
        return builder.reshaped(summedInParts(asImage(inputs), asImage(gradient), {}, builder), shape);
    }
    // Those want each side's rows adjacent.
    const auto byRows = [&](const Value& matrix) {
        return builder.copied(GraphBuilder::transposed(matrix, {1, 0}), {0, 1});
    };
    return timesTensor(byRows(gradient), GraphBuilder::transposed(byRows(inputs), {1, 0}), shape, builder);
}

void throughConvolution(const Node& node, const Value& gradient, Gradients& all) {
    const Convolution& convolution = *node.as<Convolution>();
    const Window& window = convolution.window;
    GraphBuilder& builder = all.builder();
    const Value image = all.valueOf(node.inputs[0]);
    const bool isComputed = convolution.weights.empty();
    const bool isMatrix = window == Window() && convolution.groups == 1;
    const int rows = elementCount(gradient.shape, 0, 3);
    const Shape filters{convolution.columns(), image.shape[3] / convolution.groups, window.y.size, window.x.size};

    if (all.needs(image.tensor) && isMatrix && !isComputed) {
        all.add(image.tensor, timesWeights(gradient, 3, transposedMatrix(convolution.weights, filters[0]),
                                           std::vector<float>(filters[1]), image.shape, builder));
    } else if (all.needs(image.tensor)) {
        const Value weights =
            isComputed ? asModelImage(all.valueOf(node.inputs[1])) : builder.constant(filters, convolution.weights);
        all.add(image.tensor, asLying(deconvolved(asModelImage(gradient), {window.y, window.x}, weights, std::nullopt,
                                                  asModelImage(image).shape, builder)));
    }

    if (!(isComputed ? all.needs(node.inputs[1]) : all.wantsWeightsOf(node)))
        return;
    const Value ofWeights =
        isMatrix ? builder.reshaped(gradientOfMatrix(builder.reshaped(image, {rows, filters[1]}),
                                                     builder.reshaped(gradient, {rows, filters[0]}), builder),
                                    {filters[0], 1, 1, filters[1]})
                 : builder.plain(summedInParts(image, gradient, {window, convolution.groups}, builder));
    if (isComputed)
        all.add(node.inputs[1], ofWeights);
    else
        all.setOfWeights(node, ofWeights);
}

void throughMatrixProduct(const Node& node, const Value& gradient, Gradients& all) {
    for (const size_t side : {0, 1}) {
        const Value own = all.valueOf(node.inputs[side]);
        if (!all.needs(own.tensor))
            continue;
        const Value other = GraphBuilder::transposed(all.valueOf(node.inputs[1 - side]), {0, 1, 3, 2});
        const Shape shape{gradient.shape[0], gradient.shape[1], own.shape[2], own.shape[3]};
        const Value product =
            timesTensor(side == 0 ? gradient : other, side == 0 ? other : gradient, shape, all.builder());
        all.add(own.tensor, summedTo(product, own.shape, all.builder()));
    }
}

void throughPooling(const Node& node, const Value& gradient, Gradients& all) {
    Pooling pooling = *node.as<Pooling>();
    GraphBuilder& builder = all.builder();
    const Value image = all.valueOf(node.inputs[0]);
    unsupportedIf(pooling.window.y.dilation * pooling.window.x.dilation != 1, "a dilation");
    if (pooling.kind == Pooling::IndexOfMaximum)
        return;
    std::vector<Value> inputs{gradient};
    if (pooling.kind == Pooling::Average)
        inputs[0] = builder.elementwise(Expression::input(0) * Expression::input(1),
                                        {gradient, shareOfEachTap(pooling, image.shape, gradient.shape, builder)});
    if (pooling.kind == Pooling::Maximum) {
        unsupportedIf(elementCount(image.shape, 1, 3) > 1 << 24, "more than 2^24 pixels");
        pooling.kind = Pooling::IndexOfMaximum;
        inputs.push_back(builder.add(pooling, {image}, gradient.shape, gradient.order));
    }
    all.add(image.tensor, builder.add(WindowSpread{pooling.window}, inputs, image.shape, image.order));
}

} // namespace cv::ocl4dnn_ext::training
