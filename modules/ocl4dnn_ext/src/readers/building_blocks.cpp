#include "building_blocks.hpp"

#include "ops/convolution/convolution.hpp"
#include "ops/gather/gather.hpp"
#include "ops/layer_norm/layer_norm.hpp"
#include "ops/matrix_product/matrix_product.hpp"
#include "ops/pooling/pooling.hpp"
#include "ops/reduce/reduce.hpp"
#include "ops/resample/resample.hpp"
#include "ops/softmax/softmax.hpp"

#include <opencv2/core.hpp>

namespace cv::ocl4dnn_ext {
namespace {

bool isTurnedSoftmax(const Value& matrices, GraphBuilder& builder) {
    const Node* producer = builder.producerOf(matrices.tensor);
    const auto* softmax = producer ? producer->as<Softmax>() : nullptr;
    return softmax && softmax->axis == matrices.rank() - 1 && matrices.order.back() == matrices.rank() - 2;
}

void requireImage(const Value& value) {
    unsupportedIf(value.rank() != 4, "an input that is no image");
}

} // namespace

Expression exponentialUnit(const Expression& x, float slope, float scale, float rate) {
    return ifLess(0.0F, x, x * slope, apply(Function::Expm1, {x * rate}) * scale);
}

Expression gelu(const Expression& x) {
    return x * 0.5F * (apply(Function::Erf, {x * std::sqrt(0.5F)}) + 1.0F);
}

Expression geluByTanh(const Expression& x) {
    const Expression cubic = (x * x * 0.044715F + 1.0F) * x * std::sqrt(2 / static_cast<float>(CV_PI));
    return x * 0.5F * (apply(Function::Tanh, {cubic}) + 1.0F);
}

Expression hardSwish(const Expression& x) {
    return x * apply(Function::Clip, {x * (1.0F / 6) + 0.5F, 0.0F, 1.0F});
}

Expression mish(const Expression& x) {
    return x * apply(Function::Tanh, {apply(Function::Softplus, {x})});
}

Shape broadcastShape(const Shape& input, int axis, std::int64_t count) {
    Shape shape(input.size(), 1);
    for (size_t next = axis; next < input.size() && elementCount(shape) < count; ++next)
        shape[next] = input[next];
    unsupportedIf(elementCount(shape) != count, "factors that match no run of its input's axes");
    return shape;
}

Shape axesFrom(int first, const Value& value) {
    unsupportedIf(first >= value.rank(), "too few axes");
    const Shape all = identityOrder(value.rank());
    return {all.begin() + first, all.end()};
}

Value centered(const Value& input, const Shape& axes, GraphBuilder& builder) {
    const Value joined = builder.ordered(input, orderJoining(input, axes));
    return builder.elementwise(Expression::input(0) - Expression::input(1),
                               {joined, reduced(joined, axes, MEAN, builder)});
}

Value standardizedInGroups(const Value& input, int groups, float epsilon, GraphBuilder& builder) {
    const Shape& shape = input.shape;
    unsupportedIf(shape.size() < 2 || groups < 1 || shape[1] % groups != 0, "groups that do not divide its channels");
    const Value grouped = builder.reshaped(input, {shape[0], groups, elementCount(shape, 1, shape.size()) / groups});
    return builder.reshaped(standardized(grouped, {2}, epsilon, builder), shape);
}

Value locallyNormalized(const Value& image, const LocalResponse& response, GraphBuilder& builder) {
    requireImage(image);
    unsupportedIf(!(response.alpha >= 0), "a negative alpha");
    const Value input = builder.ordered(image, channelsLast(4));
    // Scaling them first keeps large squares within a half's range.
    const Value squares =
        builder.elementwise(apply(Function::Power, {Expression() * std::sqrt(response.alpha), 2.0F}), {input});
    const WindowAxis neighbours{response.size, 1, 1, (response.size - 1) / 2};
    Value sums;
    if (response.isSpatial) {
        sums = addWindowed(Pooling{Pooling::Sum, {neighbours, neighbours}}, squares, input.shape, builder);
    } else {
        const Shape lines{static_cast<int>(elementCount(input.shape) / input.shape[1]), 1, 1, input.shape[1]};
        const Value line = builder.reinterpreted(squares, lines, channelsLast(4));
        sums = builder.reinterpreted(addWindowed(Pooling{Pooling::Sum, {{}, neighbours}}, line, lines, builder),
                                     input.shape, input.order);
    }
    const Expression factor = apply(Function::Power, {Expression::input(0) + response.bias, -response.beta});
    return builder.elementwise(Expression::input(1) * factor, {sums, input});
}

Value transposedIf(bool condition, const Value& matrices) {
    unsupportedIf(matrices.rank() < 2, "a vector for a matrix");
    Shape axes = identityOrder(matrices.rank());
    if (condition)
        std::swap(axes.back(), axes[axes.size() - 2]);
    return GraphBuilder::transposed(matrices, axes);
}

Value generalProduct(const Value& left, const Value& right, std::optional<Value> addend, float alpha, float beta,
                     const Shape& output, GraphBuilder& builder) {
    const int columns = right.shape.back();
    Value product;
    if (builder.isConstant(right) && right.rank() == 2) {
        std::vector<float> bias(columns);
        if (addend && builder.isConstant(*addend) && addend->shape.back() == columns &&
            elementCount(addend->shape) == columns) {
            bias = scaledBy(builder.constantOf(*addend), beta).values().copy();
            addend.reset();
        }
        Weights weights = scaledBy(builder.constantOf(transposedIf(true, right)), std::exchange(alpha, 1.0F));
        product = timesWeights(left, left.rank() - 1, std::move(weights), std::move(bias), output, builder);
    } else if (isTurnedSoftmax(right, builder) && left.rank() == right.rank()) {
        // Attention on an image's channels, which is the usual form with each side transposed.
        Shape turned = output;
        std::swap(turned.back(), turned[turned.size() - 2]);
        product = transposedIf(true, timesTensor(transposedIf(true, right), transposedIf(true, left), turned, builder));
    } else {
        product = timesTensor(left, right, output, builder);
    }
    if (!addend)
        return builder.elementwise(Expression() * alpha, {product});
    unsupportedIf(addend->rank() > product.rank(), "an addend with more axes than the product");
    return builder.elementwise(Expression::input(0) * alpha + Expression::input(1) * beta,
                               {product, builder.withRank(*addend, product.rank())});
}

Value padded(const Value& value, int axis, int before, int size, int border, float fill, GraphBuilder& builder) {
    const auto sourceOf = [&](int index) { return borderInterpolate(index - before, value.shape[axis], border); };
    return picked(value, axis, size, sourceOf, builder, fill);
}

Value tiled(Value value, const Shape& shape, GraphBuilder& builder) {
    for (int axis = 0; axis < value.rank(); ++axis)
        if (const int size = value.shape[axis]; size > 1 && size != shape[axis])
            value = picked(
                value, axis, shape[axis], [size](int index) { return index % size; }, builder);
    return builder.broadcast(value, shape);
}

Value taken(const Value& data, int axis, const Value& indices, GraphBuilder& builder, bool isLenient) {
    const int size = data.shape[axis];
    Shape shape = data.shape;
    shape[axis] = static_cast<int>(elementCount(indices.shape));
    if (builder.isConstant(indices)) {
        const Weights numbers = builder.constantOf(indices);
        const auto sourceOf = [&](int index) {
            const double number = numbers.values()[index];
            unsupportedIf(!(number >= -size && number < size), "an index beyond its input");
            return static_cast<int>(number < 0 ? number + size : number);
        };
        if (shape[axis] > 1)
            return picked(data, axis, shape[axis], sourceOf, builder);
        Shape starts(shape.size());
        starts[axis] = sourceOf(0);
        return builder.sliced(data, starts, Shape(shape.size(), 1), shape);
    }
    const Shape lying = permuted(data.shape, data.order);
    const size_t position = data.positionOf(axis);
    const Shape around{elementCount(lying, 0, position), size, elementCount(lying, position + 1, lying.size())};
    const Value slices = gathered(builder.reinterpreted(data, around, identityOrder(3)),
                                  builder.reshaped(indices, {1, shape[axis], 1}), {isLenient}, builder);
    return builder.reinterpreted(slices, shape, data.order);
}

Value shuffled(const Value& input, int groups, GraphBuilder& builder) {
    unsupportedIf(input.rank() < 2 || groups < 1 || input.shape[1] % groups != 0,
                  "groups that do not divide its channels");
    const int channels = input.shape[1];
    const auto sourceOf = [&](int channel) { return channel % groups * (channels / groups) + channel / groups; };
    return picked(input, 1, channels, sourceOf, builder);
}

Value reorganized(const Value& image, int stride, GraphBuilder& builder) {
    requireImage(image);
    const Shape& shape = image.shape;
    unsupportedIf(stride < 1 || shape[2] % stride != 0 || shape[3] % stride != 0 ||
                      shape[1] * shape[2] % (stride * stride) != 0,
                  "this input");
    const Value cells =
        builder.reshaped(image, {shape[0], shape[1] * shape[2] / (stride * stride), stride, shape[3], stride});
    return builder.reshaped(GraphBuilder::transposed(cells, {0, 2, 4, 1, 3}),
                            {shape[0], shape[1] * stride * stride, shape[2] / stride, shape[3] / stride});
}

Value depthToSpace(const Value& image, int block, bool blocksLead, GraphBuilder& builder) {
    requireImage(image);
    const Shape& shape = image.shape;
    unsupportedIf(block < 1 || shape[1] % block != 0 || shape[1] / block % block != 0,
                  "a block that does not divide its channels");
    const int channels = shape[1] / block / block;
    const Shape apart = blocksLead ? Shape{shape[0], shape[2], shape[3], block, block, channels}
                                   : Shape{shape[0], shape[2], shape[3], channels, block, block};
    const Value cells = builder.reinterpreted(builder.ordered(image, channelsLast(4)), apart, identityOrder(6));
    const Value moved = GraphBuilder::transposed(cells, blocksLead ? Shape{0, 1, 3, 2, 4, 5} : Shape{0, 1, 4, 2, 5, 3});
    return builder.reinterpreted(builder.plain(moved), {shape[0], channels, shape[2] * block, shape[3] * block},
                                 channelsLast(4));
}

Value spaceToDepth(const Value& image, int block, GraphBuilder& builder) {
    requireImage(image);
    const Shape& shape = image.shape;
    unsupportedIf(block < 1 || shape[2] % block != 0 || shape[3] % block != 0,
                  "a block that does not divide its image");
    const Shape output{shape[0], shape[1] * block * block, shape[2] / block, shape[3] / block};
    const Shape apart{shape[0], output[2], block, output[3], block, shape[1]};
    const Value cells = builder.reinterpreted(builder.ordered(image, channelsLast(4)), apart, identityOrder(6));
    return builder.reinterpreted(builder.plain(GraphBuilder::transposed(cells, {0, 1, 3, 2, 4, 5})), output,
                                 channelsLast(4));
}

} // namespace cv::ocl4dnn_ext
