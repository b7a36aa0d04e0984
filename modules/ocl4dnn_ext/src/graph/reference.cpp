#include "reference.hpp"

#include "common/error.hpp"
#include "reference_recurrence.hpp"
#include "reference_region.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace cv::ocl4dnn_ext {
namespace {

// Calls visit(tap, y, x) for the taps of the window at `output` that lie in the image.
template <typename Visitor>
void forEachTap(const Window& window, const Shape& input, const Shape& output, const Visitor& visit) {
    for (int tap = 0; tap < window.taps(); ++tap) {
        const int y = window.y.inputPosition(output[1], tap / window.x.size);
        const int x = window.x.inputPosition(output[2], tap % window.x.size);
        if (y >= 0 && y < input[1] && x >= 0 && x < input[2])
            visit(tap, y, x);
    }
}

// A dense tensor as lines that run through the axes [firstAxis, lastAxis].
struct Lines {
    Lines(const Operand& operand, int firstAxis, int lastAxis)
        : length(elementCount(operand.shape, firstAxis, lastAxis + 1)),
          stride(elementCount(operand.shape, lastAxis + 1, operand.shape.size())), base(operand.offset) {}

    int positionOf(int offset) const { return (offset - base) / stride % length; }
    int startOf(int offset) const { return offset - positionOf(offset) * stride; }

    int length;
    int stride;
    int base;
};

class Reference {
public:
    Reference(const Task& task, const HostArena& arena) : task_(task), input_(task.inputs[0]), arena_(arena) {}

    float operator()(size_t output, const Shape& at) {
        return std::visit([&](const auto& operation) { return this->element(operation, output, at); }, task_.operation);
    }

private:
    float load(int offset) const { return arena_.load(input_, offset); }

    float broadcastLoad(size_t input, Shape at) const {
        const Operand& operand = task_.inputs[input];
        for (size_t axis = 0; axis < at.size(); ++axis)
            at[axis] = operand.shape[axis] == 1 ? 0 : at[axis];
        return arena_.load(operand, operand.offsetOf(at));
    }

    double sumOf(const Convolution& convolution, int column, const Shape& at) const {
        const int channels = input_.shape[3] / convolution.groups;
        const int firstChannel = column / (convolution.columns() / convolution.groups) * channels;
        const int taps = convolution.window.taps();
        const float* weights = &convolution.weights.values()[static_cast<size_t>(column) * channels * taps];
        double sum = convolution.bias[column];
        if (const Convolution* fusedDepthwise = convolution.fusedDepthwise.get()) {
            for (int channel = 0; channel < channels; ++channel)
                sum += double{fusedDepthwise->activation(static_cast<float>(sumOf(*fusedDepthwise, channel, at)))} *
                       weights[channel];
            return sum;
        }
        forEachTap(convolution.window, input_.shape, at, [&](int tap, int y, int x) {
            const int pixel = input_.offsetOf({at[0], y, x, firstChannel});
            for (int channel = 0; channel < channels; ++channel)
                sum += static_cast<double>(load(pixel + channel * input_.strides[3])) * weights[channel * taps + tap];
        });
        return sum;
    }

    float element(const Convolution& convolution, size_t output, const Shape& at) const {
        const int column = at[3] + (output == 0 ? 0 : task_.outputs[0].shape[3]);
        auto value = static_cast<float>(sumOf(convolution, column, at));
        if (convolution.residual == Residual::BeforeActivation)
            value += broadcastLoad(1, at);
        if (!convolution.negativeSlopes.empty())
            value = combined(NEGATIVE_SLOPE, value, convolution.negativeSlopes[column]);
        value = convolution.activation(value);
        return convolution.residual == Residual::AfterActivation ? value + broadcastLoad(1, at) : value;
    }

    float element(const Pooling& pooling, size_t /*output*/, const Shape& at) const {
        double sum = 0;
        int count = 0;
        float maximum = -infinity;
        int indexOfMaximum = -1;
        forEachTap(pooling.window, input_.shape, at, [&](int /*tap*/, int y, int x) {
            const float value = load(input_.offsetOf({at[0], y, x, at[3]}));
            sum += value;
            ++count;
            if (value > maximum || indexOfMaximum < 0)
                indexOfMaximum = y * input_.shape[2] + x;
            maximum = value > maximum ? value : maximum;
        });
        if (pooling.kind == Pooling::IndexOfMaximum)
            return static_cast<float>(indexOfMaximum);
        if (count == 0 || pooling.kind == Pooling::Sum)
            return static_cast<float>(sum);
        if (pooling.kind == Pooling::Maximum)
            return maximum;
        const auto paddedSize = [](const WindowAxis& axis, int output, int end) {
            return std::min(axis.size, end - axis.inputPosition(output, 0));
        };
        if (pooling.countsPadding)
            count = paddedSize(pooling.window.y, at[1], input_.shape[1] + pooling.paddingBottom) *
                    paddedSize(pooling.window.x, at[2], input_.shape[2] + pooling.paddingRight);
        return static_cast<float>(sum / count);
    }

    float element(const Elementwise& elementwise, size_t /*output*/, const Shape& at) const {
        float value = elementwise.firstScale * broadcastLoad(0, at);
        if (elementwise.combination != FIRST_ALONE)
            value = combined(elementwise.combination, value, elementwise.secondScale * broadcastLoad(1, at));
        if (elementwise.hasAddend)
            value += broadcastLoad(task_.inputs.size() - 1, at);
        return elementwise.activation(value);
    }

    float element(const Resample& resample, size_t /*output*/, Shape at) const {
        const Resample::Tap& tap = resample.taps[at[resample.axis]];
        if (tap.first < 0)
            return resample.fill;
        at[resample.axis] = tap.first;
        const float first = load(input_.offsetOf(at));
        at[resample.axis] = tap.second;
        return tap.weight == 0 ? first : first + tap.weight * (load(input_.offsetOf(at)) - first);
    }

    float element(const Softmax& softmax, size_t /*output*/, const Shape& at) {
        const Lines lines(input_, softmax.axis, softmax.axis);
        const int offset = input_.offsetOf(at);
        const double logSum = perLine(lines.startOf(offset), [&](int start) {
            double maximum = -infinity;
            for (int i = 0; i < lines.length; ++i)
                maximum = std::max<double>(maximum, load(start + i * lines.stride));
            double sum = 0;
            for (int i = 0; i < lines.length; ++i)
                sum += std::exp(load(start + i * lines.stride) - maximum);
            return maximum + std::log(sum);
        });
        return static_cast<float>(softmax.logarithmic ? load(offset) - logSum : std::exp(load(offset) - logSum));
    }

    float element(const Normalize& normalize, size_t /*output*/, const Shape& at) {
        const Lines lines(input_, normalize.firstAxis, normalize.lastAxis);
        const int offset = input_.offsetOf(at);
        const double norm = perLine(lines.startOf(offset), [&](int start) {
            double sum = normalize.epsilon;
            for (int i = 0; i < lines.length; ++i)
                sum += std::pow(std::abs(double{load(start + i * lines.stride)}), normalize.power);
            return std::pow(sum, 1.0 / normalize.power);
        });
        const float scale = normalize.scales[lines.positionOf(offset) % normalize.scales.size()];
        return static_cast<float>(load(offset) / norm * scale);
    }

    float element(const DetectionOutput& detection, size_t /*output*/, const Shape& at) {
        if (detections_.empty())
            detections_ = detect(detection, arena_.floats(input_), arena_.floats(task_.inputs[1]),
                                 arena_.floats(task_.inputs[2]));
        return detections_[task_.outputs[0].offsetOf(at) - task_.outputs[0].offset];
    }

    float element(const MatrixProduct& /*product*/, size_t /*output*/, const Shape& at) const {
        double sum = 0;
        for (int k = 0; k < input_.shape[3]; ++k)
            sum += double{broadcastLoad(0, {at[0], at[1], at[2], k})} * broadcastLoad(1, {at[0], at[1], k, at[3]});
        return static_cast<float>(sum);
    }

    float element(const Unpool& unpool, size_t /*output*/, const Shape& at) const {
        const int index = at[1] * task_.outputs[0].shape[2] + at[2];
        const auto covers = [](const WindowAxis& axis, int window, int position) {
            return position >= axis.inputPosition(window, 0) && position < axis.inputPosition(window, axis.size);
        };
        float value = 0;
        for (int y = 0; y < input_.shape[1]; ++y)
            for (int x = 0; x < input_.shape[2] && covers(unpool.window.y, y, index / unpool.pooledWidth); ++x)
                if (covers(unpool.window.x, x, index % unpool.pooledWidth) &&
                    broadcastLoad(1, {at[0], y, x, at[3]}) == static_cast<float>(index))
                    value = broadcastLoad(0, {at[0], y, x, at[3]});
        return value;
    }

    float element(const Region& region, size_t /*output*/, const Shape& at) const {
        return decodedElement(region, arena_.floats(input_) + input_.offsetOf(at) - input_.offset - at[4], input_.shape,
                              at);
    }

    float element(const RegionSuppression& suppression, size_t /*output*/, const Shape& at) {
        if (detections_.empty())
            detections_ = suppressed(suppression, arena_.floats(input_), input_.shape);
        return detections_[input_.offsetOf(at) - input_.offset];
    }

    float element(const Recurrence& /*recurrence*/, size_t output, const Shape& at) {
        std::vector<std::vector<float>>& unit = followedUnits_[{at[1], at[2], at[3]}];
        if (unit.empty())
            unit = followUnit(task_, arena_, at[1], at[2], at[3]);
        return unit[output][at[0]];
    }

    template <typename WithoutElements>
    float element(const WithoutElements& /*operation*/, size_t /*output*/, const Shape& /*at*/) const {
        fail("internal error: this operation has no reference");
    }

    template <typename Function>
    double perLine(int start, const Function& compute) {
        const auto known = lineValues_.find(start);
        return known != lineValues_.end() ? known->second : lineValues_[start] = compute(start);
    }

    const Task& task_;
    const Operand& input_;
    const HostArena& arena_;
    std::map<int, double> lineValues_;
    std::vector<float> detections_;
    std::map<Shape, std::vector<std::vector<float>>> followedUnits_;
};

} // namespace

ElementFunction referenceFor(const Task& task, const HostArena& arena) {
    return Reference(task, arena);
}

bool runOnHost(const Task& task, HostArena& arena) {
    if (const auto* layer = task.as<HostLayer>()) {
        const auto pointersTo = [&](const std::vector<Operand>& operands) {
            std::vector<float*> pointers;
            pointers.reserve(operands.size());
            for (const Operand& operand : operands)
                pointers.push_back(arena.floats(operand));
            return pointers;
        };
        layer->run(pointersTo(task.inputs), pointersTo(task.outputs));
        return true;
    }
    if (task.as<Recurrence>())
        return runRecurrence(task, arena);
    const ElementFunction reference = referenceFor(task, arena);
    bool fits = true;
    for (size_t output = 0; output < task.outputs.size(); ++output) {
        const Operand& operand = task.outputs[output];
        std::int64_t index = 0;
        forEachOffset(operand, [&](int offset) {
            fits &= arena.store(operand, offset, reference(output, coordinatesOf(index++, operand.shape)));
        });
    }
    return fits;
}

} // namespace cv::ocl4dnn_ext
