#include "lines.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace cv::ocl4dnn_ext {

Shape AxisRange::reducedShapeOf(Shape shape) const {
    std::fill(shape.begin() + first, shape.begin() + last + 1, 1);
    return shape;
}

std::string describe(const AxisRange& axes) {
    return "axes " + std::to_string(axes.first) + ".." + std::to_string(axes.last);
}

std::pair<Value, AxisRange> withAxesJoined(const Value& value, const Shape& axes, GraphBuilder& builder) {
    const Value joined = builder.ordered(value, orderJoining(value, axes));
    const Shape positions = permuted(inverseOrder(joined.order), axes);
    const auto [first, last] = std::minmax_element(positions.begin(), positions.end());
    return {joined, {*first, *last}};
}

ElementFunction referenceByLines(const Task& task, const AxisRange& axes, const HostArena& arena,
                                 LineFunction compute) {
    return [&input = task.inputs[0], axes, &arena, compute = std::move(compute),
            lines = std::map<int, std::vector<float>>()](size_t /*output*/, const Shape& at) mutable {
        const int length = axes.lengthIn(input.shape);
        const int stride = axes.strideIn(input.shape);
        const int offset = input.offsetOf(at);
        const int position = (offset - input.offset) / stride % length;
        const int start = offset - position * stride;
        std::vector<float>& results = lines[start];
        if (results.empty()) {
            std::vector<double> line(length);
            for (int i = 0; i < length; ++i)
                line[i] = arena.load(input, start + i * stride);
            line = compute(std::move(line));
            results.assign(line.begin(), line.end());
        }
        return results[position];
    };
}

double logSumExp(const std::vector<double>& line) {
    double maximum = -infinity;
    for (const double x : line)
        maximum = std::fmax(maximum, x);
    const double shift = std::isfinite(maximum) ? maximum : 0;
    double sum = 0;
    for (const double x : line)
        sum += std::exp(x - shift);
    return shift + std::log(sum);
}

} // namespace cv::ocl4dnn_ext
