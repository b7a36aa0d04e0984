#include "window.hpp"

#include "graph/job.hpp"

namespace cv::ocl4dnn_ext {
namespace {

Shape withTwoSpatialAxes(Shape shape) {
    shape.insert(shape.begin() + 2, 4 - shape.size(), 1);
    return shape;
}

} // namespace

std::string describe(const Window& window) {
    return "window " + toText({window.y.size, window.x.size}) + " stride " +
           toText({window.y.stride, window.x.stride}) + " dilation " + toText({window.y.dilation, window.x.dilation}) +
           " padding " + toText({window.y.padding, window.x.padding});
}

bool hasEvenlySpacedPixels(const Operand& image) {
    const Shape& shape = image.shape;
    return (shape[3] == 1 || image.strides[3] == 1) &&
           reshapedStrides(shape, image.strides, {shape[0], shape[1] * shape[2], shape[3]}).has_value();
}

Value asImage(const Value& value, GraphBuilder& builder) {
    return builder.reinterpreted(builder.ordered(value, channelsLast(value.rank())), withTwoSpatialAxes(value.shape),
                                 channelsLast(4));
}

Value addWindowed(Operation operation, const Value& input, const Shape& output, GraphBuilder& builder,
                  std::vector<Value> others, ElementType type) {
    others.insert(others.begin(), asImage(input, builder));
    const Value result = builder.add(std::move(operation), others, withTwoSpatialAxes(output), channelsLast(4), type);
    return builder.reinterpreted(result, output, channelsLast(input.rank()));
}

} // namespace cv::ocl4dnn_ext
