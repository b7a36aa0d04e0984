#include "expectations.hpp"

#include "graph/reference.hpp"

#include <algorithm>
#include <random>

namespace cv::ocl4dnn_ext {
namespace {

constexpr float floatTolerance = 1e-4F;
constexpr float halfTolerance = 3e-3F;

// Each coordinate lies at one end of its axis half of the time, where tiles are cut and padding is read.
Shape sampledCoordinates(const Shape& shape, std::minstd_rand& random) {
    Shape coordinates;
    for (const int size : shape) {
        const auto draw = random() % 4;
        coordinates.push_back(draw == 0 ? 0 : draw == 1 ? size - 1 : static_cast<int>(random() % size));
    }
    return coordinates;
}

// The size of a product's sums on inputs of size one. Clipping may hide it, but it sets the rounding error.
float sumMagnitude(const Task& task) {
    if (const auto* recurrence = task.as<Recurrence>()) {
        // A cell's memory adds up the errors of many steps.
        const Shape& shape = task.outputs[0].shape;
        const float terms = static_cast<float>(shape[3]) * std::max(1.0F, static_cast<float>(shape[0]) / 64);
        return recurrence->weights.largest() * std::sqrt(terms) / 4;
    }
    const auto* convolution = task.as<Convolution>();
    if (!convolution)
        return 0;
    const size_t depth = convolution->weights.values().size() / convolution->bias.size();
    const float filtered =
        convolution->fusedDepthwise ? std::max(1.0F, convolution->fusedDepthwise->weights.largest() / 4) : 1;
    return filtered * convolution->weights.largest() * std::sqrt(static_cast<float>(depth)) / 4;
}

std::string describePosition(size_t output, const Shape& coordinates) {
    std::string text = toText(coordinates);
    std::replace(text.begin(), text.end(), 'x', ',');
    return " at [" + text + "]" + (output > 0 ? " of its second output" : "");
}

} // namespace

Expectations::Expectations(const Task& task, const HostArena& arena, const Rigour& rigour)
    : task_(task), inputScale_(rigour.inputScale) {
    std::minstd_rand random;
    for (size_t output = 0; output < task.outputs.size(); ++output) {
        const Shape& shape = task.outputs[output].shape;
        // Detections are all computed anyway, and most rows may be empty.
        const std::int64_t wanted = task.as<DetectionOutput>() ? std::max(rigour.samples, 1 << 14) : rigour.samples;
        const bool takesAll = elementCount(shape) <= wanted;
        for (std::int64_t index = 0; index < std::min(wanted, elementCount(shape)); ++index) {
            Shape at = takesAll ? coordinatesOf(index, shape) : sampledCoordinates(shape, random);
            // The reference follows a unit through all times at once, so each gives several samples.
            if (task.as<Recurrence>() && !takesAll && index % 4 != 0)
                std::copy_n(samples_.back().coordinates.begin() + 1, 3, at.begin() + 1);
            samples_.push_back({output, std::move(at)});
        }
    }
    if (!task.as<Recurrence>())
        evaluate(arena);
}

void Expectations::evaluate(const HostArena& arena) {
    const ElementFunction reference = referenceFor(task_, arena);
    for (Sample& sample : samples_)
        sample.value = reference(sample.output, sample.coordinates);
    setTolerances(arena, inputScale_ * sumMagnitude(task_));
}

void Expectations::setTolerances(const HostArena& arena, float sumSize) {
    double total = 0;
    for (const Sample& sample : samples_)
        total += std::isfinite(sample.value) ? std::abs(sample.value) : 0;
    const auto typical = static_cast<float>(3 * total / static_cast<double>(samples_.size()));
    const float magnitude = task_.as<DetectionOutput>() ? 1 : std::max(typical, sumSize);
    const auto toleranceOf = [&](const Sample& sample) {
        return task_.inputs[0].isHalf || task_.outputs[sample.output].isHalf ? halfTolerance : floatTolerance;
    };
    for (Sample& sample : samples_) {
        const float smallest = task_.outputs[sample.output].isHalf ? 1e-7F : 1e-35F;
        sample.tolerance = toleranceOf(sample) * std::max(magnitude, std::abs(sample.value)) + smallest;
    }

    // A steep activation magnifies a sum's rounding error, so allow for what a slightly different sum would give.
    const auto* convolution = task_.as<Convolution>();
    if (!convolution || convolution->activation.kind == RECTIFIER)
        return;
    for (const float sign : {-1.0F, 1.0F}) {
        Task shifted = task_;
        for (float& bias : std::get<Convolution>(shifted.operation).bias)
            bias += sign * toleranceOf(samples_.front()) * std::max(sumSize, std::abs(bias));
        const ElementFunction reference = referenceFor(shifted, arena);
        for (Sample& sample : samples_) {
            const float other = reference(sample.output, sample.coordinates);
            const bool leavesDomain = std::isnan(other) != std::isnan(sample.value);
            sample.tolerance += leavesDomain ? infinity : std::isfinite(other) ? std::abs(other - sample.value) : 0;
        }
    }
}

std::string Expectations::consumeOutputs(HostArena& arena) {
    if (task_.as<Recurrence>())
        evaluate(arena);
    for (const Sample& sample : samples_) {
        const Operand& operand = task_.outputs[sample.output];
        const float actual = arena.load(operand, operand.offsetOf(sample.coordinates));
        const bool overflows = operand.isHalf && std::abs(sample.value) + sample.tolerance > largestHalf;
        const bool isRight =
            std::isfinite(sample.value) ? std::abs(actual - sample.value) <= sample.tolerance : !std::isfinite(actual);
        if (!isRight && !overflows && !std::isinf(sample.tolerance))
            return "it gave " + std::to_string(actual) + " for " + std::to_string(sample.value) +
                   describePosition(sample.output, sample.coordinates);
    }
    for (size_t output = 0; output < task_.outputs.size(); ++output)
        if (std::string fault = consumeOutput(output, arena); !fault.empty())
            return fault;
    return "";
}

// Finds what sampling would miss: an element that is not a number, which one that was never written is not either.
std::string Expectations::consumeOutput(size_t output, HostArena& arena) const {
    const Operand& operand = task_.outputs[output];
    const ElementFunction reference = referenceFor(task_, arena);
    // A function such as the logarithm gives many rightly, and the reference is too slow to confirm them all.
    int confirmationsLeft = 16;
    std::int64_t index = 0;
    std::string fault;
    const auto examine = [&](bool isPoison) {
        if (!fault.empty() || (!isPoison && confirmationsLeft-- <= 0))
            return;
        const Shape at = coordinatesOf(index, operand.shape);
        if (!std::isnan(reference(output, at)))
            fault = (isPoison ? "it wrote nothing" : "it gave NaN") + describePosition(output, at);
    };
    const auto consume = [&](auto* words, auto exponent, auto magnitudeMask) {
        using Word = std::remove_pointer_t<decltype(words)>;
        forEachOffset(operand, [&](int offset) {
            if ((words[offset] & magnitudeMask) > exponent)
                examine(words[offset] == static_cast<Word>(poison));
            words[offset] = static_cast<Word>(poison);
            ++index;
        });
    };
    if (operand.isHalf)
        consume(reinterpret_cast<std::uint16_t*>(arena.bytes()), 0x7c00, 0x7fff);
    else
        consume(reinterpret_cast<std::uint32_t*>(arena.bytes()), 0x7f800000U, 0x7fffffffU);
    return fault;
}

} // namespace cv::ocl4dnn_ext
